"""The demo's narration."""

from mdproto.wording import Words

NOT_EMPTY = Words("{folder} is not empty", "{folder} 不是空目录")
NAME_A_NEW_FOLDER = Words("Name a new folder, or leave out --dir.", "请指定一个新目录，或去掉 --dir。")
FAILED = Words("`{command}` failed:\n{stdout}{stderr}", "`{command}` 失败了：\n{stdout}{stderr}")
LOOK_THERE = Words("Look in {root}.", "请查看 {root}。")
TIMED_OUT = Words("the demo waited in vain for `{event}`", "演示没有等到 `{event}`")
RUN_DOCTOR = Words("Run `mdproto doctor` in {root}.", "请在 {root} 里运行 `mdproto doctor`。")
SCRIPTED = Words(
    "The agents in this demo are scripted: no model is called. The supervisor and git are real.\n",
    "演示里的 agent 是脚本，不会调用任何模型。调度器和 git 都是真的。\n",
)
OPEN = Words("Open {url}", "请打开 {url}")
ONLY_WATCH = Words(
    "The demo plays the PM too, so only watch until it has finished.\n", "PM 也由演示扮演，所以结束之前请只看不动。\n"
)
YOURS_TO_READ = Words("\nThe repository is yours to read: {root}", "\n这个仓库可以随意查看：{root}")
PAGE_STAYS_UP = Words("The page stays up until Ctrl-C.", "网页会一直开着，按 Ctrl-C 结束。")

WRITES_A_TASK = Words(
    "The PM writes a task in markdown, and saves. The agent is cut off halfway.",
    "PM 用 markdown 写下一个任务并保存。agent 做到一半被打断。",
)
SELF_APPROVES = Words(
    "It is relayed. This time it sets its own task to 通过 (approved).",
    "下一轮接力。这次它把自己的任务改成了「通过」。",
)
SUBMITS = Words(
    "The next prompt says why that was refused, and the agent submits properly.",
    "下一轮的提示词说明了被拒绝的原因，agent 于是按规矩提交。",
)
REJECTS = Words(
    "The PM rejects it by editing the board: 打回（缺少摘要）.", "PM 直接编辑任务板把它打回：打回（缺少摘要）。"
)
APPROVES = Words("The PM approves, and the code lands as one commit.", "PM 通过了任务，代码作为一个 commit 合入。")
LONG_TASK = Words("Another agent starts on a long task.", "另一个 agent 开始做一个很长的任务。")
STOPS = Words(
    "The PM writes STOP_NOW on its card. It saves its work and leaves.",
    "PM 在它的角色卡上写下 STOP_NOW。它保存进度后退出。",
)
RESUMES = Words(
    "The PM clears the signal, and the work goes on from where it stopped.", "PM 清除信号，工作从停下的地方继续。"
)
DONE = Words(
    "PROJECT_STATUS: DONE ends the supervisor. Git has the whole story.",
    "PROJECT_STATUS: DONE 让调度器退出。整个过程都记在 git 里。",
)
FIVE_TASKS = Words(
    "The PM dispatches five tasks, each with its file, its dependencies and its test.",
    "PM 派出五个任务，每个都写明文件、依赖和验收命令。",
)
GOES_TO_BED = Words(
    "The PM goes to bed. Each layer starts on the submitted work of the last, once that has passed its test.",
    "PM 去睡觉了。上一层提交并通过测试后，下一层就在它的基础上开工。",
)
MORNING = Words(
    "In the morning the whole feature is submitted, and none of it is on main.",
    "到了早上，整个功能都已提交，main 上还没有它的任何代码。",
)
REJECTS_THE_LOWEST = Words(
    "The PM rejects T1, at the bottom. Its owner mends it. Those above are restacked and tested again, with no agent.",
    "PM 打回了最底层的 T1。负责人改好后，上面的任务会重新堆叠并再次测试，不需要运行 agent。",
)
ONE_MORE_POST = Words("one more post, please", "请再加一篇文章")
APPROVES_ALL = Words(
    "The PM approves them all. They are tested together, and only then does main move.",
    "PM 一次通过全部任务。它们先一起测试，测试通过后才合入 main。",
)
COUNTED = Words(
    "Agent runs: {agents}, with the rework. Restacks: {restacks}. Suite runs: {suites}. Each task is one commit.",
    "agent 运行 {agents} 次（含返工），重新堆叠 {restacks} 次，完整测试 {suites} 次。每个任务是一个 commit。",
)
SEE_THE_FEATURE = Words(
    "\n`mdproto demo --feature` shows a whole feature in one night and one review.",
    "\n`mdproto demo --feature` 演示一夜做完整个功能，只审一次。",
)
SEE_THE_RELAY = Words(
    "\n`mdproto demo` shows an agent that is cut off, cheats and is stopped.",
    "\n`mdproto demo` 演示 agent 被打断、越权和被叫停时会怎样。",
)
