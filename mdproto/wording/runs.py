"""How a run ends."""

from mdproto.wording import Words

NEVER_BEGAN = Words("the supervisor ended before the run began", "运行开始之前，调度器就结束了")
COULD_NOT_BEGIN = Words(
    "the run could not begin: is the disk full, or mdproto being reinstalled?",
    "运行无法开始：磁盘是不是满了，或者 mdproto 正在重新安装？",
)
EXPIRED = Words("it ran past its timeout while no supervisor was there", "它在没有调度器时运行超时了")
TEST_CHANGED = Words("the PM changed the test while it ran", "测试运行期间，PM 修改了测试")
COMMAND_FAILED = Words("`{command}` failed ({how})", "`{command}` 失败（{how}）")
TEST_FAILED = Words(
    "The PM's test {failure} on {commit}:\n{output}", "PM 的测试 {failure}，测的是 {commit}：\n{output}"
)
RAISE_DAILY_BUDGET = Words(
    "Raise `daily_budget` or `daily_token_budget` and commit it, or try again tomorrow.",
    "请提高 `daily_budget` 或 `daily_token_budget` 并 commit，或明天再试。",
)
RAISE_TASK_BUDGET = Words(
    "Raise `task_budget` or `task_token_budget`, and commit it.",
    "请提高 `task_budget` 或 `task_token_budget`，并 commit。",
)
