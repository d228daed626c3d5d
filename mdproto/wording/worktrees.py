"""What is kept of a worktree, and what a run's git may not do."""

from mdproto.wording import Words

KEPT = Words(
    "{task} had files in its worktree that git did not take: {paths}. They are kept in {folder}",
    "{task} 的工作树里有 git 没有收下的文件：{paths}。它们保存在 {folder}",
)
AND_MORE = Words("{paths} and {count} more", "{paths}，另有 {count} 个")
OUTPUT_GOES = Words(
    "{task}: ignored output of builds and tests goes with its worktree: {paths}",
    "{task}：被忽略的构建和测试产物随工作树一起删除：{paths}",
)
STASH_KEPT = Words(
    "{task} left work in its own stash. `git log -g {ref}` lists it",
    "{task} 在自己的 stash 里留有改动。`git log -g {ref}` 可以列出",
)
DIFF_IS_CUT = Words("The rest of this diff is left out: it is too long.", "此 diff 太长，其余部分已略去。")

REFUSED = Words(
    "mdproto refused `{command}`: {reason}\n  fix: {fix}", "mdproto 拒绝了 `{command}`：{reason}\n  修复：{fix}"
)
STAY_ON_YOUR_BRANCH = Words(
    "Work in your own worktree, on its branch or on a new one. Submitted work lands once the PM approves it.",
    "请在自己的工作树里、在它的分支或新分支上工作。提交的工作经 PM 通过后会自动合入。",
)
NOT_YOUR_REF = Words("{name} is not this run's to change", "{name} 不归这次运行改动")
NOT_YOUR_WORKTREE = Words("{path} is not this run's worktree", "{path} 不是这次运行的工作树")
NOT_YOURS_TO_PUSH = Words(
    "it would push to {name}, and a run pushes only its own branches", "它会推送到 {name}，而一次运行只能推送自己的分支"
)
SHARED = Words("it would change what this worktree shares with the PM", "它会改动此工作树与 PM 共用的内容")
NO_SUCH_STASH = Words(
    "This worktree's stash has no such entry. The PM's stash is separate.",
    "此工作树的 stash 里没有这一项。PM 的 stash 是分开的。",
)

WAS_REFUSED = Words("{task}: its run was refused {commands}", "{task}：它的运行被拒绝执行 {commands}")
KEPT_OFF = Words(
    "{task}: its run was kept from moving {name}, which was at {old}",
    "{task}：已阻止它的运行移动 {name}（当时在 {old}）",
)
UNAPPROVED = Words(
    "its run put unapproved work on {name}, which was at {old} before",
    "它的运行把未经通过的工作放到了 {name} 上，该分支原先在 {old}",
)
MOVED = Words("its run moved {name} from {old} to {new}", "它的运行把 {name} 从 {old} 移到了 {new}")
DELETED = Words("its run deleted {name}, which was at {old}", "它的运行删除了 {name}，它原先在 {old}")
RAN_THERE = Words("its run ran `{command}` in {path}", "它的运行在 {path} 里执行了 `{command}`")
WORKTREE_GONE = Words("its run removed or moved the worktree {path}", "它的运行删除或移动了工作树 {path}")
STASH_PUT_BACK = Words(
    "its run took {entries} from your stash. It is back there now. See that the task's work holds none of it",
    "它的运行从你的 stash 里取走了 {entries}，现已放回。请确认任务的改动里没有混入这些内容",
)
STASH_TAKEN = Words(
    "its run ran `{command}` on your stash. If an entry is missing, `git fsck --unreachable` lists its commit",
    "它的运行对你的 stash 执行了 `{command}`。如有缺失，`git fsck --unreachable` 会列出对应的提交",
)
