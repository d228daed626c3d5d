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
