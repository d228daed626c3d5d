"""`task try --all`."""

from mdproto.wording import Words

HAS = Words("It has {branch}, with {tasks}.", "其中是 {branch}，加上 {tasks}。")
FOR_ANOTHER_BRANCH = Words("Left out, as they land on {branch}: {tasks}", "未包含，因为它们要合入 {branch}：{tasks}")
LEFT_OUT = Words("Left out {task}: {why}", "未包含 {task}：{why}")
WITHOUT_ITS_BASE = Words("it is stacked on {other}, which is not in it", "它堆叠在 {other} 之上，而后者不在其中")
NOTHING_TO_TRY = Words("there is no submitted work to try", "没有可以试用的已提交工作")
SEE_STATUS = Words("`mdproto status` shows where each task is.", "用 `mdproto status` 可以查看各任务的进展。")
BEING_MADE = Words("another `task try --all` is preparing the worktree", "另一个 `task try --all` 正在准备工作区")
WAIT_FOR_IT = Words("Run it again when that is ready.", "请等它准备好之后再运行。")
STILL_THERE = Words("It also has your uncommitted changes: {files}", "其中还有你未 commit 的改动：{files}")
COMMITS_KEPT = Words(
    "What you committed there is set aside, as {commit} at {ref}.",
    "你在那里 commit 的内容已另存为 {commit}，见 {ref}。",
)
IN_THE_WAY = Words(
    "the worktree was left as it is, since your changes there are in the way:\n{said}",
    "你在工作区里的改动挡住了更新，所以它保持原样：\n{said}",
)
MAKE_WAY = Words(
    "Move or undo them in {path}, or commit them there, and run this again.",
    "请在 {path} 里移走、撤销或 commit 这些改动，然后重新运行。",
)
RUNNING = Words("Running `{step}`…", "正在运行 `{step}`…")
FAILED = Words("`{step}` exited with {code}", "`{step}` 的退出码是 {code}")
LOOK_THERE = Words("The worktree is at {path}.", "工作区在 {path}。")
STAYS = Words("{path} stays, since it has files of yours: {files}", "{path} 里有你的文件，所以保留：{files}")
REMOVED = Words("Removed {path}.", "已删除 {path}。")
