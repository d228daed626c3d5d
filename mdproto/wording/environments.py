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
CAUSE_AND_FIX = Words("{cause}. {fix}", "{cause}。{fix}")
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

EDITABLE = Words(
    "{python} imports this project from your checkout (an editable install). "
    "Runs are given their worktree's code instead, but share your packages",
    "{python} 会从你的目录导入本项目（可编辑安装）。各轮运行会改用自己工作区的代码，但仍共用你装的依赖",
)
COPIED_VENV = Words(
    "`copy` names {path}, a virtual environment that is copied whole for each run, with your packages",
    "`copy` 里的 {path} 是虚拟环境，每轮运行都要连同你装的依赖整个复制一遍",
)
NOT_REDIRECTED = Words(
    "the test names {program} by its full path and drops PYTHONPATH, "
    "so it may import your checkout, not the task's code",
    "测试命令用完整路径调用 {program}，又丢掉了 PYTHONPATH，所以可能导入你目录里的代码，而不是任务的代码",
)
NAME_IT_PLAINLY = Words(
    "Leave out the path, as in `pytest`, and start mdproto with that environment active.",
    "请去掉路径（例如只写 `pytest`），并在激活该环境后启动 mdproto。",
)
NO_MODULES = Words(
    "your checkout has node_modules, and a worktree will have none", "你的目录里有 node_modules，但工作区里不会有"
)
NO_TEARDOWN_PROGRAM = Words(
    "`teardown` runs {program}, which is not installed", "`teardown` 要运行的 {program} 没有安装"
)
IGNORED_KEY = Words("{place}: `{key}` is ignored", "{place}：`{key}` 不会生效")
WRITE_TEARDOWN = Words(
    "If it is meant as `teardown`, write it so, with a shell line or a list.",
    "如果本意是 `teardown`，请照此拼写，值写成一行 shell 命令或一个列表。",
)

INSIDE_A_REPOSITORY = Words(
    "{folder} is part of the repository {top}, and the files belong at its top",
    "{folder} 位于仓库 {top} 之内，而这些文件应该放在仓库顶层",
)
INIT_THERE = Words(
    "Run `mdproto init {top}`, or `git init {folder}` first to make this a project of its own.",
    "请运行 `mdproto init {top}`；若要让它成为独立的项目，请先运行 `git init {folder}`。",
)
FOLDER_IN_USE = Words(
    "{folder}/ already holds other files, such as {path}. Agents cannot change files there: "
    "move them, or start again with `--lang {lang}`, whose folders have other names.",
    "{folder}/ 里已经有别的文件，例如 {path}。agent 不能修改这个目录里的文件："
    "请把它们移走，或改用 `--lang {lang}` 重新开始（它的目录名不同）。",
)
