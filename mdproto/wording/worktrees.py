"""What is kept of a worktree, and what a run's git may not do."""

from mdproto.wording import Words

KEPT = Words(
    "{task} had files in its worktree that git did not take: {paths}. They are kept in {folder}",
    "{task} 的工作区里有 未纳入 git 的文件：{paths}。它们保存在 {folder}",
)
KEPT_WHOLE = Words(
    "git no longer knew the worktree of {task}. Its files are kept in {folder}",
    "git 已无法识别 {task} 的工作区。其中的文件保存在 {folder}",
)
AND_MORE = Words("{paths} and {count} more", "{paths}，另有 {count} 个")
OUTPUT_GOES = Words(
    "{task}: ignored output of builds and tests goes with its worktree: {paths}",
    "{task}：被忽略的构建和测试产物随工作区一起删除：{paths}",
)
OUTPUT_SET_ASIDE = Words(
    "{task}: ignored output of builds and tests was moved to {folder}: {paths}. The last {count} such folders are kept",
    "{task}：被忽略的构建和测试产物已移到 {folder}：{paths}。这样的文件夹只保留最近 {count} 个",
)
STASH_KEPT = Words(
    "{task} left work in its own stash. `git log -g {ref}` lists it",
    "{task} 在自己的 stash 里留有改动。`git log -g {ref}` 可以列出",
)
ENDED_OFF_THE_BRANCH = Words(
    "The last run ended away from {branch}, which is checked out again. What it had is in commit {commit}.",
    "上一次运行结束时不在 {branch} 上，现已重新检出该分支。它当时的内容在 commit {commit} 里。",
)
COPY_IS_OUTSIDE = Words("`copy` names {pattern}, which is not inside the project", "`copy` 中的 {pattern} 不在项目内")
GIVE_A_PATH_INSIDE = Words("Give a path such as .env.", "请给出 .env 这样的路径。")
DIFF_IS_CUT = Words("The rest of this diff is left out: it is too long.", "此 diff 太长，其余部分已略去。")

REFUSED = Words(
    "mdproto refused `{command}`: {reason}\n  fix: {fix}", "mdproto 拒绝了 `{command}`：{reason}\n  修复：{fix}"
)
STAY_ON_YOUR_BRANCH = Words(
    "Work in your own worktree, on its branch or on a new one. Submitted work lands once the PM approves it.",
    "请在自己的工作区里、在它的分支或新分支上工作。提交的工作经 PM 通过后会自动合入。",
)
NOT_YOUR_REF = Words("{name} is not this run's to change", "这次运行无权改动 {name}")
NOT_YOUR_WORKTREE = Words("{path} is not this run's worktree", "{path} 不是这次运行的工作区")
NOT_YOURS_TO_PUSH = Words(
    "it would push to {name}, and a run pushes only its own branches", "它会推送到 {name}，而一次运行只能推送自己的分支"
)
SHARED = Words("it would change what this worktree shares with the PM", "它会改动此工作区与 PM 共用的内容")
SET_IT_FOR_ONE_COMMAND = Words(
    "The setting stays as it is. If one command needs another value, run `git -c NAME=VALUE COMMAND`.",
    "该设置保持不变。如果某条命令需要别的值，请运行 `git -c 名称=值 命令`。",
)
NO_SUCH_STASH = Words(
    "This worktree's stash has no such entry. The PM's stash is separate.",
    "此工作区的 stash 里没有这一项。PM 的 stash 是分开的。",
)

ABOUT_A_TASK = Words("{task}: {text}", "{task}：{text}")
WAS_REFUSED = Words("{task}: its run was refused {commands}", "{task}：已拦截 agent 的命令 {commands}")
KEPT_OFF = Words(
    "{task}: its run was kept from moving {name}, which was at {old}",
    "{task}：已阻止 agent 移动 {name}（当时在 {old}）",
)
UNAPPROVED = Words(
    "its run put unapproved work on {name}, which was at {old} before",
    "agent 把未经通过的工作放到了 {name} 上，该分支原先在 {old}",
)
MOVED = Words("its run moved {name} from {old} to {new}", "agent 把 {name} 从 {old} 移到了 {new}")
DELETED = Words("its run deleted {name}, which was at {old}", "agent 删除了 {name}，它原先在 {old}")
RAN_THERE = Words("its run ran `{command}` in {path}", "agent 在 {path} 里执行了 `{command}`")
WORKTREE_GONE = Words("its run removed or moved the worktree {path}", "agent 删除或移动了工作区 {path}")
STASH_PUT_BACK = Words(
    "its run took {entries} from your stash. It is back there now. See that the task's work holds none of it",
    "agent 从你的 stash 里取走了 {entries}，现已放回。请确认任务的改动里没有混入这些内容",
)
STASH_TAKEN = Words(
    "its run ran `{command}` on your stash. If an entry is missing, `git fsck --unreachable` lists its commit",
    "agent 对你的 stash 执行了 `{command}`。如有缺失，`git fsck --unreachable` 会列出对应的 commit",
)
