"""Looking at a task's work: `task review`, `task try`, and the reports of `task plan`, `breakdown` and `qa`."""

from mdproto.wording import Words

NO_SUBMISSION = Words("{task} has no submission yet", "{task} 还没有提交")
TRY_IT = Words(
    "`mdproto task try {task}` leads to its work so far.", "用 `mdproto task try {task}` 可以找到它目前的工作。"
)
COMMIT = Words("Commit: {commit}", "commit：{commit}")
NO_COMMIT = Words("Commit: does not exist here", "commit：本仓库里没有这个 commit")
IN_SCOPE = Words("Scope:  {count} changed; within its files", "范围：  改了 {count} 个文件，都在它的文件范围内")
NO_SCOPE = Words(
    "Scope:  {count} changed; the task names no files", "范围：  改了 {count} 个文件，任务没有限定文件范围"
)
OUT_OF_SCOPE = Words(
    "Scope:  {count} changed; OUTSIDE its files: {paths}",
    "范围：  改了 {count} 个文件，其中超出范围的有：{paths}",
)
# By the test's `result` in the JSON.
TEST = {
    "passed": Words("Test:   passed", "测试：  通过"),
    "failed": Words("Test:   failed", "测试：  失败"),
    "out of date": Words("Test:   out of date", "测试：  已过时"),
    "not run": Words("Test:   not run", "测试：  还没有运行"),
    "none set": Words("Test:   none set, so it is untested", "测试：  没有设置，所以未经测试"),
    "no record on this machine": Words("Test:   no record on this machine", "测试：  本机没有记录"),
}
ON_ITS_NEW_BASE = Words(", when it was restacked", "（重新堆叠时）")
STACKED_ON = Words(
    "Stack:  on {tasks}. Only its own changes are shown", "堆叠：  在 {tasks} 之上。这里只显示它自己的改动"
)
WAITS = Words("Waits:  it {why}", "等待：  {why}")
SENT_BACK = Words("The supervisor sent it back. {why}", "调度器退回过它。{why}")
SINCE = Words("Changed since you last looked, at {commit}:", "自你上次查看（{commit}）以来的改动：")
SAME_SINCE = Words(
    "Its own changes are the same as when you last looked, at {commit}.", "它自己的改动与你上次查看时（{commit}）相同。"
)
IN_FULL = Words(
    "What you saw does not fit its new base in {paths}, so all of its change there is shown.",
    "在 {paths} 里，你看过的改动与新的基线冲突，所以显示它在那里的全部改动。",
)
WHOLE_CHANGE = Words("The whole change:", "全部改动：")

NO_WORKTREE = Words("{task} has no worktree", "{task} 没有工作区")
WHEN_IT_HAS_ONE = Words(
    "It has one from its first supervised run until it lands.", "从调度器第一次运行它起，到合入为止，它才有工作区。"
)
NO_WORKTREE_HERE = Words("{task} has no worktree on this machine", "{task} 在本机没有工作区")
ADD_A_WORKTREE = Words(
    "Its code is on {branch}. To try it here, run `git worktree add --detach ../{task} {branch}`.",
    "它的代码在 {branch} 上。要在本机试用，请运行 `git worktree add --detach ../{task} {branch}`。",
)

AT_WORK = Words("{role} is at work on the {kind} of {task}…", "{role} 正在为 {task} 做{kind}…")
NOT_ON_THE_BOARD = Words("the report could not be put on the board: {cause}", "报告没能写到任务板上：{cause}")
KEPT_WITH_THE_RUN = Words(
    "It is kept with the run: see `mdproto runs show {task}`.", "它保存在运行记录里，见 `mdproto runs show {task}`。"
)
REMOTE_NEEDS_ACCEPT = Words(
    "--remote needs --accept. Have the plan made here, and push it.",
    "--remote 要和 --accept 一起用。请在本机生成计划，再推送。",
)
NO_PLAN = Words("{task} has no plan to accept", "{task} 还没有可以接受的计划")
PLAN_FIRST = Words("Run `mdproto task plan {task}` first.", "请先运行 `mdproto task plan {task}`。")
RISK = Words("  risk: {risk}", "  风险：{risk}")
ACCEPT_THE_PLAN = Words(
    "To let it start: mdproto task plan {task} --accept", "要让它开工，请运行：mdproto task plan {task} --accept"
)
CHECK_PASSED = Words("  pass  {what}", "  通过  {what}")
CHECK_FAILED = Words("  FAIL  {what}", "  失败  {what}")
