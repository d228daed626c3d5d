"""Pull requests: what they say, and what they wait for."""

from __future__ import annotations

from mdproto.wording import Words
from mdproto.wording.message import Kind

SELF_TEST = Words("{role} says of its own test:", "{role} 的自测：")
SUBMITTED_AS = Words("The submitted commit is {commit}.", "提交的 commit 是 {commit}。")
RECORDED = Kind("pull-request.recorded", "Record the pull request of {task}", "记录 {task} 的合并请求")
OPENED = Words("{task} has a pull request: {url}", "{task} 已有合并请求：{url}")
OF_TASK = Words("{task}: {said}", "{task}：{said}")
AS_ROLE = Words("{role} cannot use the forge: {why}", "{role} 无法使用托管平台：{why}")

APPROVED = Words("{login} approved {url}", "{login} 批准了 {url}")
MERGED = Words("{url} was merged", "{url} 已被合并")
CLOSED = Words("{url} was closed, and not merged", "{url} 没有合并就被关闭了")
REQUESTED = Words("{login} requested changes on the pull request.", "{login} 在合并请求上要求修改。")
CHECK_FAILED = Words("The required check {name} failed.", "必需的检查 {name} 没有通过。")

PULL_WAITS = Words("{url} {why}", "{url} {why}")
TO_BE_ASKED = Words("waits for the forge's answer", "在等托管平台的答复")
NOT_SEEN_YET = Words("waits for the forge to see its latest commit", "在等托管平台看到它最新的 commit")
LEFT_TO_ANOTHER = Words(
    "waits for the machine that ran it to open its pull request", "在等运行它的那台机器创建合并请求"
)
NOT_FETCHED_YET = Words("is merged, and that has yet to be fetched", "已合并，但还没有获取到本机")
IS_CLOSED = Words("is closed", "已关闭")
IS_WORKED_ON = Words("waits for work on it, or on a task under it", "在等它或它下面的任务改完")
STACKED = Words("is stacked on {base}, which lands first", "堆叠在 {base} 之上，后者要先合入")
AFTER_THE_LOWER = Words("waits for the pull request of {other}", "在等 {other} 的合并请求")
DOES_NOT_FIT = Words("conflicts with the tasks under it", "与它下面的任务冲突")
CHANGED_BY_HAND = Words(
    "has changes that are not in the submission. Merge it there yourself, or request changes there to send {task} back",
    "含有不属于这次提交的改动。请在平台上自行合并，或在那里要求修改，把 {task} 打回",
)
TAKE_THEM_IN = Words(
    "Somebody pushed to the pull request, and your next submission replaces that. Keep it: git cherry-pick {commits}",
    "有人向合并请求推送了 commit，你的下一次提交会替换它们。请保留：git cherry-pick {commits}",
)
DISMISSED = Words(
    "waits for a new approval there, since that of {login} was dismissed", "{login} 的批准已被撤销，在等平台上的新批准"
)
MERGED_ELSEWHERE = Words(
    "was merged into {base}, and counts as landed only once its change is on {branch}",
    "被合并到了 {base}，要等它的改动进入 {branch} 才算合入",
)
DECLINED = Words("is refused by the forge: {said}", "被托管平台拒绝：{said}")
ODD_REPLY = Words(
    "the forge's reply is not what its kind gives ({error}). Check `forge`",
    "托管平台的应答与它的类型不符（{error}）。请检查 `forge`",
)
CHECKS = Words("waits for {checks}", "在等检查 {checks}")
CHECK_STATES = {
    "missing": Words("missing", "还没有结果"),
    "pending": Words("pending", "进行中"),
    "failure": Words("failed", "失败"),
    "timed_out": Words("timed out", "超时"),
    "skipped": Words("skipped", "被跳过"),
    "neutral": Words("neutral", "中性"),
    "cancelled": Words("cancelled", "已取消"),
}
NO_SUCCESS = Words("no success", "没有成功")
HINDRANCES = {
    "approvals": Words(
        "waits for approval on the forge, which requires {count}", "在等托管平台上的批准，需要 {count} 个"
    ),
    "blocked": Words("waits for a review or another rule of the forge", "在等托管平台上的审核或其他规则"),
    "behind": Words("is behind its base", "落后于目标分支"),
    "draft": Words("is a draft", "还是草稿"),
}
NO_CHECKS = Words(
    "{branch} has no required checks, so `verify` is run here before each merge",
    "{branch} 没有必需的检查，所以每次合并前在本机运行 `verify`",
)
NO_CHECKS_NOR_VERIFY = Words(
    "{branch} has no required checks and `verify` is not set, so only a task's own test is run before its merge",
    "{branch} 没有必需的检查，也没有设置 `verify`，所以合并前只运行任务自己的测试",
)
