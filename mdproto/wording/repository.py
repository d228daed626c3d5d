"""Repositories that mdproto cannot work in."""

from mdproto.wording import Words

BRANCH_IN_THE_WAY = Words(
    "a branch is named mdproto, so git cannot make the tasks' branches, mdproto/ID",
    "有一个分支名叫 mdproto，git 因此无法创建任务分支 mdproto/ID",
)
RENAME_THE_BRANCH = Words("Run `git branch -m mdproto NEW-NAME`.", "请运行 `git branch -m mdproto 新名字`。")

CANNOT_SIGN = Words(
    "commit.gpgsign is on, and git could not sign: {cause}",
    "已开启 commit.gpgsign，但 git 无法签名：{cause}",
)
SIGNER_IS_SILENT = Words(
    "the signer did not answer; it may be waiting for a passphrase or a touch",
    "签名程序没有响应，可能在等待口令或触摸确认",
)
UNLOCK_THE_KEY = Words(
    "mdproto never prompts. Unlock the key in ssh-agent or gpg-agent, until `git commit` signs without asking.",
    "mdproto 从不弹出提示。请在 ssh-agent 或 gpg-agent 中解锁密钥，直到 `git commit` 无需询问就能签名。",
)

CANNOT_WRITE_FILES = Words("the new files cannot be written: {cause}", "无法写入新文件：{cause}")
MAKE_ROOM = Words(
    "Make room on the disk, or mend what is named. No file is half written.",
    "请腾出磁盘空间，或修复上述问题。没有文件只写了一半。",
)
NOT_WRITABLE = Words("{path} is not writable", "{path} 不可写")
EDITED_MEANWHILE = Words(
    "{paths} in {root} changed while new code was arriving, and stays as you have it. "
    "See `git diff` before you commit it: it lacks the new code",
    "{root} 中的 {paths} 在新代码写入期间被改动，已保持原样。commit 之前请先看 `git diff`：它不含新代码",
)
SUBMODULE_BEHIND = Words(
    "the submodule {path} is not at the commit that the branch names, and `git commit -a` would undo that change",
    "子模块 {path} 不在分支指定的 commit 上，`git commit -a` 会把它改回去",
)
UPDATE_THE_SUBMODULE = Words(
    "Run `git submodule update --recursive -- {quoted}` in {root}.",
    "请在 {root} 运行 `git submodule update --recursive -- {quoted}`。",
)
SUBMODULE_LEFT = Words(
    "{path} is no longer a submodule, and its files are still there. Move or delete it, or `git add -A` puts it back",
    "{path} 已不再是子模块，但文件还在。请移走或删除它，否则 `git add -A` 会把它加回来",
)

OLD_GIT = Words("git {found} is too old", "git {found} 版本太旧")
INSTALL_GIT = Words("Install git {oldest} or later.", "请安装 git {oldest} 或更新的版本。")
GIVE_WRITE_ACCESS = Words(
    "Give this login write access to it, or work in a clone of your own.",
    "请给当前用户写权限，或改用自己的克隆。",
)
OUTSIDE_THE_CONE = Words("this sparse checkout leaves out {path}", "这个稀疏检出不包含 {path}")
WIDEN_THE_CONE = Words("Run `git sparse-checkout add {folders}`.", "请运行 `git sparse-checkout add {folders}`。")
FILTER_FAILS = Words(
    "git needs the filter {name} for {path}, and it fails: {cause}",
    "git 处理 {path} 需要过滤器 {name}，但它运行失败：{cause}",
)
MEND_THE_FILTER = Words(
    "Install its program or unlock the repository, until `git add` and `git restore` work on that file.",
    "请安装它的程序或解锁仓库，直到 `git add` 和 `git restore` 能处理该文件。",
)
BOARD_IS_FILTERED = Words(
    "git stores {path} through {name}, so its commits cannot be read",
    "git 通过 {name} 存储 {path}，因此无法读取它的 commit",
)
UNFILTER_THE_BOARD = Words(
    "In an unlocked checkout, end .gitattributes with {lines}, run `git add --renormalize .`, "
    "and commit with `--no-verify`. These files are then stored as plain text.",
    "请在已解锁的检出中，于 .gitattributes 末尾加上 {lines}，"
    "运行 `git add --renormalize .`，再用 `--no-verify` commit。"
    "此后这些文件以明文存储。",
)
HOOK_REFUSES_REFS = Words(
    "the reference-transaction hook refuses {ref}: {cause}",
    "reference-transaction 钩子拒绝了 {ref}：{cause}",
)
LET_OUR_REFS_PASS = Words(
    "Make {hook} allow the board's branch, refs/heads/mdproto/* and refs/mdproto/*.",
    "请让 {hook} 放行任务板所在的分支、refs/heads/mdproto/* 和 refs/mdproto/*。",
)
