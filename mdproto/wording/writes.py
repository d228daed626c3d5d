"""Why a verb, a landing or a pull cannot write yet. Every verb loads this module, so it stays small."""

from mdproto.wording import Words

MERGE_UNDER_WAY = Words("a merge is under way in {root}", "{root} 中正在进行合并")
REBASE_UNDER_WAY = Words("a rebase is under way in {root}", "{root} 中正在进行变基")
CHERRY_PICK_UNDER_WAY = Words("a cherry-pick is under way in {root}", "{root} 中正在进行 cherry-pick")
REVERT_UNDER_WAY = Words("a revert is under way in {root}", "{root} 中正在进行 revert")
# By `Repository.operation`.
UNDER_WAY = {
    "merge": MERGE_UNDER_WAY,
    "rebase": REBASE_UNDER_WAY,
    "cherry-pick": CHERRY_PICK_UNDER_WAY,
    "revert": REVERT_UNDER_WAY,
}
BEING_REBASED = Words("{branch} is being rebased in another worktree", "{branch} 正在另一个工作区里变基")
FINISH_OR_ABORT = Words("Finish it or abort it first.", "请先完成或中止它。")
COMMIT_UNDER_WAY = Words("`{command}` is running in {root}", "{root} 中正在运行 `{command}`")
LET_IT_FINISH = Words("Let it finish, or close its editor.", "请等它结束，或关闭它打开的编辑器。")
BRANCH_KEEPS_MOVING = Words("the branch keeps moving", "分支一直在变动")
TRY_AGAIN = Words("Try again.", "请重试。")
INDEX_IS_LOCKED = Words("git's index is locked by {lock}", "git 的索引被 {lock} 锁住了")
FREE_THE_INDEX = Words(
    "Finish the git command that is open. If none is, delete that file.",
    "请结束正在运行的 git 命令。如果没有，请删除该文件。",
)
WOULD_OVERWRITE = Words("it would overwrite uncommitted work in {paths}", "这会覆盖 {paths} 中未 commit 的内容")
PULL_WOULD_OVERWRITE = Words(
    "pulling from {source} would overwrite uncommitted work in {paths}",
    "从 {source} 拉取会覆盖 {paths} 中未 commit 的内容",
)
MOVE_THAT_WORK = Words(
    "Commit, stash or move that work. `git status` hides it if it is ignored, or has a flag in `git ls-files -v`.",
    "请 commit、stash 或移走这些内容。如果它被忽略，或在 `git ls-files -v` 中带有标记，`git status` 不会显示它。",
)
