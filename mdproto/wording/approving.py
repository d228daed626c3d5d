"""What is said of verbs on several tasks, of `task approve --all` and of an accepted risk."""

from mdproto.wording import Words

SEEN_FOR_EACH = Words(
    "there are {tasks} tasks, but `seen` names a commit for {seen}",
    "有 {tasks} 个任务，但 `seen` 给出了 {seen} 个 commit",
)
GIVE_EACH_SEEN = Words(
    "Give one commit for each task, in the same order, or give none.",
    "请按同样的顺序给每个任务一个 commit，或者都不给。",
)
ONE_TASK_ONLY = Words("`{option}` is for one task at a time", "`{option}` 一次只能用于一个任务")
NAME_ONE = Words("Name that task alone.", "请单独指定那个任务。")
NOT_BOTH = Words("`{one}` and `{other}` do not go together", "`{one}` 和 `{other}` 不能同时使用")
LEAVE_ONE_OUT = Words("Leave one of them out.", "请去掉其中一个。")
NO_ID = Words("`id`: Field required", "`id`：缺少这个必填字段")
ID_OR_IDS = Words("Give `id`, or several as `ids`.", "请给出 `id`，或用 `ids` 给出多个。")

NOTHING_SUBMITTED = Words("Nothing is submitted.", "没有待审核的提交。")
APPROVE_THESE = Words("Approve these ({count})?", "要通过这些提交吗（{count} 个）？")
DECLINED = Words("nothing was approved", "没有通过任何任务")
NAME_THEM = Words(
    "To approve some, run `mdproto task approve ID...`.", "只想通过一部分，请运行 `mdproto task approve ID...`。"
)
LEFT = {
    "resubmitted": Words(
        "{task} was not approved: it was submitted again meanwhile, as {commit}.",
        "{task} 没有通过：它在此期间重新提交了，现在是 {commit}。",
    ),
    "new": Words(
        "{task} was not approved: it was submitted after the list was made.",
        "{task} 没有通过：它是列出清单之后才提交的。",
    ),
    "moved": Words("{task} was left as it is: it is no longer submitted.", "{task} 保持原样：它已经不在待审核状态。"),
}

RISK_IN_A_RUN = Words("a supervised run may not accept a risk", "由调度器启动的运行不能接受风险")
RISK_IS_THE_PMS = Words("only the PM may accept a risk", "只有 PM 能接受风险")
TELL_THE_PM = Words("Tell the PM why it should land anyway.", "请告诉 PM 为什么它仍然应该合入。")
SIGN_AS_PM = Words("If you are the PM, add `--as PM`.", "如果你是 PM，请加上 `--as PM`。")
NO_SUBMISSION = Words("{task} has no submission to accept a risk for", "{task} 没有提交记录，无从接受风险")
OWNER_SUBMITS = Words("Its owner has to submit it first.", "需要负责人先提交。")
COMMIT_GONE = Words(
    "the commit that {task} submitted, {commit}, is not in this repository",
    "{task} 提交的 commit {commit} 不在这个仓库里",
)
FETCH_OR_RESUBMIT = Words("Fetch it, or have its owner submit again.", "请先 fetch，或让负责人重新提交。")
FORBIDDEN = Words(
    "the work on {task} touches {file}, the card forbids `{pattern}`, and an accepted risk does not lift that",
    "{task} 改动了 {file}，而角色卡的禁动目录里有 `{pattern}`，接受风险不能解除这一限制",
)
CHANGE_THE_CARD = Words(
    "Change the card first, or have its owner undo that change.", "请先修改角色卡，或让负责人撤销这处改动。"
)
CONFLICTS = Words(
    "{task} conflicts with {branch} in {paths}, and an accepted risk does not lift that",
    "{task} 与 {branch} 在 {paths} 上有冲突，接受风险不能解决冲突",
)
OWNER_MERGES = Words("Have its owner merge {branch} and submit again.", "请让负责人合并 {branch} 之后重新提交。")
