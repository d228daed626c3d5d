"""A worktree's environment: `setup`, `teardown`, and whose code a command gets."""

from mdproto.wording import Words

INSTALLED_COPY = Words(
    "{path} is an installed copy of this project, not the task's code",
    "{path} 是本项目另行安装的副本，不是这个任务的代码",
)
SHARED_ENVIRONMENT = Words(
    "pip would install this worktree into the PM's own environment, {path}",
    "pip 会把这个工作区装进 PM 自己的环境 {path}",
)
LINKED_MODULES = Words(
    "{path} leads to the PM's checkout, not to the task's code", "{path} 指向 PM 的目录，而不是这个任务的代码"
)
ONLY_IN_THE_CHECKOUT = Words(
    "the test needs {path}, which git ignores and only the PM's checkout has",
    "测试需要 {path}，但它被 git 忽略，只存在于 PM 的目录里",
)
ADD_SETUP = Words("Add this line to the settings: {line}", "请在设置里加上这一行：{line}")
REPLACE_SETUP = Words("Put this line in place of `setup`: {line}", "请把 `setup` 换成这一行：{line}")
WRITE_A_SETUP = Words(
    "Have `setup` install and build the project in the worktree.", "请让 `setup` 在工作区里安装并构建本项目。"
)
REUSED = Words(
    "mdproto: `setup` was not run. Nothing that it read has changed since {run}, so its files were used again.",
    "mdproto：没有运行 `setup`。它读取的内容自 {run} 以来没有变化，所以沿用了那次生成的文件。",
)
TEARDOWN_FAILED = Words("`teardown` failed for {name} ({why})", "{name} 的 `teardown` 失败了（{why}）")
CUT_SHORT = Words("it was ended after {seconds} s", "运行 {seconds} 秒后被终止")
