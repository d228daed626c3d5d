"""Starting a run, and what a run that a person waits for reports."""

from mdproto.wording import Words

NOT_INSTALLED = Words("{program} is not installed, or is not executable", "{program} 没有安装，或者不可执行")
INSTALL_IT = Words("Install it, or correct the card.", "请安装它，或改正角色卡。")
NOT_A_BRANCH = Words("`land_on` names {branch}, which is not a branch", "`land_on` 写的 {branch} 不是一个分支")
MAKE_THE_BRANCH = Words("Run `git branch {branch}`.", "请运行 `git branch {branch}`。")
NO_SUCH_BRANCH = Words("{branch} does not exist", "{branch} 不存在")
CORRECT_LAND_ON = Words("Correct `land_on`, or make that branch.", "请改正 `land_on`，或创建那个分支。")
LEFT_THE_BOARD = Words("{task} has left the board", "{task} 已不在看板上")
STILL_ALIVE = Words("run {run} is still alive", "运行 {run} 还没有结束")
NOT_STARTED = Words("{program} could not be started: {error}", "{program} 无法启动：{error}")

MOVED = Words("{role} moved {task} to {state}", "{role} 把 {task} 改为{state}")
ASKED = Words("{role} added a question to {task}", "{role} 在 {task} 上提了一个问题")
NOTED = Words("{role} added a note to {task}", "{role} 给 {task} 加了一条备注")
NOTED_PRIVATELY = Words("{role} added to its private notes", "{role} 补充了自己的私有笔记")

NO_REPORT = Words("the run gave no report", "这次运行没有给出报告")
MALFORMED = Words("the run's report is malformed ({faults})", "这次运行的报告格式不对（{faults}）")
SAME_KEY = Words("two subtasks have the same key", "两个子任务的 key 相同")
PASS_WITH_A_FAILURE = Words("the verdict is pass, but a check failed", "结论是通过，却有检查项失败")
