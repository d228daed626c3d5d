"""Repositories that mdproto cannot work in."""

from mdproto.wording import Words

BRANCH_IN_THE_WAY = Words(
    "a branch is named mdproto, so git cannot make the tasks' branches, mdproto/ID",
    "有一个分支名叫 mdproto，git 因此无法创建任务分支 mdproto/ID",
)
RENAME_THE_BRANCH = Words("Run `git branch -m mdproto NEW-NAME`.", "请运行 `git branch -m mdproto 新名字`。")
