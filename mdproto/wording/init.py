"""What `mdproto init` says."""

from mdproto.wording import Words

NO_RUNNER = Words("`{runner}` is not on the PATH", "PATH 里没有 `{runner}`")
INSTALL_THE_RUNNER = Words("Install it, or leave out --runner.", "请安装它，或去掉 --runner。")
SAME_NAME = Words("two roles are named {name}", "有两个角色都叫 {name}")
RENAME_A_ROLE = Words(
    "Give each role a name of its own: case does not count.", "请给每个角色起不同的名字（不区分大小写）。"
)
OTHER_LANGUAGE = Words(
    "this project already has {page}, and can have only one set of files",
    "本项目已经有 {page}，而一个项目只能有一套文件",
)
LEAVE_OUT_LANG = Words("Leave out --lang.", "请去掉 --lang。")
NOT_A_FOLDER = Words("{path} is not a folder", "{path} 不是目录")
MOVE_IT = Words("Move it out of the way.", "请把它移走。")
GITS_FOLDER = Words("{folder} is git's own folder", "{folder} 是 git 自己的目录")
INIT_IN_A_CHECKOUT = Words("Run `mdproto init` in a checkout.", "请在检出的目录里运行 `mdproto init`。")
INSIDE_A_REPOSITORY = Words(
    "{folder} is part of the repository {top}, and the files belong at its top",
    "{folder} 位于仓库 {top} 之内，而这些文件应该放在仓库顶层",
)
INIT_THERE = Words(
    "Run `mdproto init {top}`, or `git init {folder}` first to make this a project of its own.",
    "请运行 `mdproto init {top}`；若要让它成为独立的项目，请先运行 `git init {folder}`。",
)
IN_A_RUN = Words("a supervised run may not run `mdproto init`", "由调度器启动的运行不能执行 `mdproto init`")
ASK_THE_PM = Words("Ask the PM for what you need.", "需要什么，请告诉 PM。")
BOARD_DELETED = Words("{board} is in git, but missing from the folder", "{board} 在 git 里，但目录里没有")
RESTORE_THE_BOARD = Words(
    "Bring it back with `git checkout HEAD -- {board}`, or commit its removal first.",
    "请用 `git checkout HEAD -- {board}` 恢复它，或先 commit 这次删除。",
)
NOT_A_CARD = Words("{path} is already there, but is not the card of {role}", "{path} 已经存在，但不是 {role} 的角色卡")
MAKE_IT_A_CARD = Words(
    "Add a line `STOP_NOW:` below its title to make it one.", "在标题下加一行 `STOP_NOW:`，它就是角色卡了。"
)
STARTED_GIT = Words("Started a git repository.", "已新建 git 仓库。")
PROPOSED_COPY = Words(
    "Proposed `copy` in the overview: each task's worktree gets {files}.",
    "已在总览里建议 `copy`：每个任务的工作区都会得到 {files}。",
)
PROPOSED_SETUP = Words(
    "Proposed `setup` in the overview: each task's worktree runs `{line}`.",
    "已在总览里建议 `setup`：每个任务的工作区都会运行 `{line}`。",
)
PROPOSED_SETUP_OFF = Words(
    "Proposed `setup` in the overview: each task's worktree runs `{line}`. It is commented out, since "
    "{program} is not on the PATH.",
    "已在总览里建议 `setup`：每个任务的工作区都会运行 `{line}`。因为 PATH 里没有 {program}，这一行暂时是注释。",
)
NO_HOOK = Words("The hook is not installed: {cause}. {fix}", "钩子没有装上：{cause}。{fix}")
NO_ROLE_SET = Words(
    "An agent is calling, so no role was set. A person who is the PM runs `git config mdproto.role PM`.",
    "调用者是 agent，所以没有设置角色。担任 PM 的人请运行 `git config mdproto.role PM`。",
)
YOU_ARE_THE_PM = Words(
    "You are the PM in this checkout (git config mdproto.role).", "在这个目录里你是 PM（git config mdproto.role）。"
)
FOLDER_IN_USE = Words(
    "{folder}/ already holds other files, such as {path}. Agents cannot change files there: "
    "move them, or start again with `--lang {lang}`, whose folders have other names.",
    "{folder}/ 里已经有别的文件，例如 {path}。agent 不能修改这个目录里的文件："
    "请把它们移走，或改用 `--lang {lang}` 重新开始（它的目录名不同）。",
)
LINK_THE_CARD = Words(
    "Add this line to the roles in {overview}: {line}", "请把这一行加到 {overview} 的角色列表里：{line}"
)
RUNNER_UNUSED = Words(
    "No card is new, so --runner changed nothing. Put `runner: {runner}` in a card's front matter.",
    "没有新建角色卡，所以 --runner 不起作用。请在角色卡的 front matter 里写上 `runner: {runner}`。",
)

SET_MODE = {
    "start_after": Words(
        "Set `start_after: submitted`: a task starts once those before it are submitted, without waiting for you.",
        "已设置 `start_after: submitted`：前置任务一提交，后面的任务就开始，不必等你审核。",
    ),
    "landing": Words(
        "Set `landing: tested`: approved work is tested together before it lands.",
        "已设置 `landing: tested`：通过的任务先合在一起测试，再合入。",
    ),
}
OTHER_MODE = Words(
    "Kept your own `{key}`. For work overnight, change it to `{key}: {value}`.",
    "保留了你自己写的 `{key}`。要通宵工作，请把它改成 `{key}: {value}`。",
)
KEPT_SETTING = Words("Kept your own `{key}`.", "保留了你自己写的 `{key}`。")
PROPOSED_ACCEPT = Words(
    "Set `accept`: each submission has to pass `{line}`. Check that it passes today.",
    "已设置 `accept`：每次提交都必须通过 `{line}`。请先确认它现在能通过。",
)
ACCEPT_NEEDS = Words(
    "{program} is not on the PATH, so `accept` is not set to `{line}`, and submissions will be untested. "
    "Install it and run this again, or write `accept: COMMAND` in the front matter of {overview}.",
    "PATH 里没有 {program}，所以没有把 `accept` 设为 `{line}`，提交将不经测试。"
    "请安装它之后再运行一次，或在 {overview} 的 front matter 里写上 `accept: 命令`。",
)
NO_ACCEPT = Words(
    "No test command is set, so submissions will be untested. Write `accept: COMMAND` in the front matter of "
    "{overview}.",
    "没有设置测试命令，提交将不经测试。请在 {overview} 的 front matter 里写上 `accept: 命令`。",
)
DAILY_BUDGET = Words(
    "The team may spend ${dollars} a day (`daily_budget` in {overview}).",
    "全队每天最多花费 {dollars} 美元（{overview} 里的 `daily_budget`）。",
)
DAILY_TOKENS = Words(
    "The team may use {tokens} tokens a day (`daily_token_budget`), since Codex and Gemini report no cost.",
    "全队每天最多使用 {tokens} 个 token（`daily_token_budget`），因为 Codex 和 Gemini 不报告费用。",
)
EMPTY_BUDGET = Words("Your `{key}` is empty, so it sets no limit.", "你的 `{key}` 是空的，所以不起限制作用。")
COMMIT_THE_OVERVIEW = Words(
    "Read the new lines, then commit them: `git commit {overview}`.",
    "请看一遍新加的几行，然后 commit：`git commit {overview}`。",
)
CANNOT_ADD = Words(
    "the front matter of {overview} cannot take more lines as it is", "{overview} 的 front matter 现在的写法无法再加行"
)
ADD_BY_HAND = Words("Add these by hand: {lines}.", "请手动加上：{lines}。")

BAD_ROLE = Words("the role `{role}` is not AREA-NAME", "角色 `{role}` 不是「领域-名字」的形式")
WRITE_A_ROLE = Words(
    "Write it as 前端-Claude1 or backend-Codex, in letters, digits and `_`.",
    "请写成 前端-Claude1 或 backend-Codex 这样，只用文字、数字和 `_`。",
)
PM_NEEDS_NO_CARD = Words("the role PM always exists, and needs no card", "PM 这个角色始终存在，不需要角色卡")
LEAVE_OUT_THE_PM = Words("Leave it out, or choose another name.", "请去掉它，或换一个名字。")

CREATED = Words("created  {path}", "新建  {path}")
CHANGED = Words("changed  {path}", "修改  {path}")
KEPT = Words("kept     {path}", "保留  {path}")
NEXT = Words("Next:", "下一步：")
NEXT_AFTER_CD = Words("Next, after `cd {folder}`:", "下一步（先 `cd {folder}`）：")
A_CARD = Words("a card", "角色卡")
WRITE_A_TASK = Words("1. Write a task in {board}, or:", "1. 在 {board} 里写一个任务，或者：")
START_THE_AGENTS = Words("2. Start the agents, which spends your model usage:", "2. 启动 agent（会消耗你的模型用量）：")
CHOOSE_A_CLI = Words("2. Choose an installed agent CLI: {names}.", "2. 从已安装的 agent CLI 里选一个：{names}。")
INSTALL_A_CLI = Words("2. Install an agent CLI: {names}.", "2. 安装一个 agent CLI：{names}。")
NAME_THE_RUNNER = Words(
    "   Name it in a `runner:` line, with no `#`, in the front matter of {card}. Then:",
    "   在 {card} 的 front matter 里用 `runner:` 一行写上它的名字（前面不带 `#`）。然后：",
)
