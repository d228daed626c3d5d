"""What becomes of the PM's saves and uncommitted edits."""

from mdproto.wording import Words

WATCHING = Words("Watching (Ctrl-C ends it): {verdict}", "正在监视（按 Ctrl-C 结束）：{verdict}")
SAVED = Words("Saved {paths}: {verdict}", "已保存 {paths}：{verdict}")
HEAD_MOVED = Words("HEAD is {commit}: {verdict}", "HEAD 现在是 {commit}：{verdict}")
UNBORN = Words("unborn", "空的")
OK = Words("ok", "没有问题")
NOT_OK = Words("not ok", "有问题")
PROBLEM = Words("{cause}\n  fix: {fix}", "{cause}\n  修复：{fix}")

OLD_BUFFER = Words("{path} was saved from an old buffer.", "{path} 是从过时的编辑器缓冲区保存的。")
RESTORED = Words(
    "Restored what was written meanwhile: {parts}. Reload it in your editor.",
    "已恢复期间写入的内容：{parts}。请在编辑器里重新加载。",
)
LINES = Words("lines", "若干行")
CONFLICT = Words(
    "Conflict: you have `{ours}` where `{theirs}` was written.", "有冲突：你写的是 `{ours}`，期间写入的是 `{theirs}`。"
)
CONFLICT_IN_A_TASK = Words(
    "Conflict in {task}: you have `{ours}` where `{theirs}` was written.",
    "{task} 有冲突：你写的是 `{ours}`，期间写入的是 `{theirs}`。",
)
IF_YOU_MEAN_IT = Words(
    "If you do mean it, copy your text back and `git commit` it in one command.",
    "如果你确实要这样改，请用一条命令把你的文本复制回来并 `git commit`。",
)
BACKUP = Words("Your text is in {backup}", "你的文本保存在 {backup}")

REMOVED_AND_EDITED = Words(
    "{path} was removed on the remote, and is edited here", "{path} 已在远端被删除，但本地有改动"
)
COMMIT_OR_RESTORE = Words(
    "Commit the edit, or undo it with `git restore {path}`.", "请 commit 这处改动，或用 `git restore {path}` 撤销。"
)
STAGED_EDIT_CONFLICTS = Words("a staged edit to {path} conflicts with the remote", "{path} 已暂存的改动与远端冲突")
COMMIT_OR_UNSTAGE = Words(
    "Commit it, or unstage it with `git restore --staged {path}`.",
    "请 commit 它，或用 `git restore --staged {path}` 取消暂存。",
)
