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
ONLY_APPROVES = Words(
    "From here the PM only approves. Each layer starts from the code that the last one landed.",
    "接下来 PM 只管通过。每一层都从上一层合入的代码开始。",
)
VERIFIED = Words(
    "The batch has ended and was verified. Each task is one commit.",
    "这一批任务已结束并通过验证。每个任务是一个 commit。",
)
