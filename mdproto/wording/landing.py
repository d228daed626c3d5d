"""Landing a task, or giving it up."""

from mdproto.wording import Words

NO_SHARED_HISTORY = Words(
    "{commit} shares no history with the branch that it should land on", "{commit} 与它要合入的分支没有共同的历史"
)
NO_BRANCH = Words("the branch {branch} does not exist", "分支 {branch} 不存在")
MAKE_THE_BRANCH = Words("Run `git branch {branch}`.", "请运行 `git branch {branch}`。")
CONFLICTS = Words("it conflicts with {branch} in {paths}", "它与 {branch} 冲突：{paths}")
MERGE_BY_HAND = Words(
    "Merge the branch mdproto/{task} by hand and delete it, or put the task back.",
    "请手动合并并删除分支 mdproto/{task}，或把任务放回任务板。",
)
LEFT_THE_BOARD = Words("it has left the board, and {why}", "它已不在任务板上，而且{why}")
PUT_OFF = Words("landing is put off, as {why}", "合入已推迟：{why}")
NO_COMMIT = Words("its submitted commit, {commit}, does not exist", "它提交的 commit {commit} 不存在")
NO_CODE = Words("{task} had no code to land", "{task} 没有需要合入的代码")
LANDED = Words("{task} landed on {branch} as {commit}", "{task} 已合入 {branch}（{commit}）")
ABANDONED = Words("{task} was abandoned. Its work is kept at {ref}", "{task} 已放弃。它的工作保存在 {ref}")
CHANGED = Words("it changed while it was being landed", "它在合入的过程中发生了变化")
CONFLICTS_IN = Words("there is a conflict in {paths}", "{paths} 有冲突")
PLAN_IS_OLD = Words("{what} has changed since this was planned", "{what} 在做出这个安排之后发生了变化")
RESTACKED = Words("{task} has passed its test on its new base", "{task} 已在新的基线上通过测试")
