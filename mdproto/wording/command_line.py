"""Errors that any command may meet, and values that the command line cannot read."""

from mdproto.wording import Words

CHECK_THE_PATH = Words("Check the path, its rights and the disk.", "请检查路径、权限和磁盘。")
OUR_BUG = Words(
    "mdproto: this is a bug in mdproto. Please report it with the lines above.",
    "mdproto：这是 mdproto 的 bug。请连同上面的输出一起报告。",
)
USAGE = Words(
    "Usage: {command} {takes}\nTry '{command} --help' for help.\n",
    "用法：{command} {takes}\n运行 `{command} --help` 可以查看帮助。\n",
)
USAGE_ERROR = Words("Error: {cause}", "错误：{cause}")
MISSING_ARGUMENT = Words("Missing argument {name}.", "缺少参数 {name}。")
MISSING_OPTION = Words("Missing option {name}.", "缺少选项 {name}。")
INVALID_VALUE = Words("Invalid value for {name}: {cause}", "{name} 的值无效：{cause}")
NO_OPTION = Words("No such option {name!r}.", "没有 {name!r} 这个选项。")
NEAREST_OPTION = Words(
    "No such option {name!r}. Did you mean {near!r}?", "没有 {name!r} 这个选项。是不是想写 {near!r}？"
)
NO_COMMAND = Words("No such command {name!r}.", "没有 {name!r} 这个命令。")
NEAREST_COMMAND = Words(
    "No such command {name!r}. Did you mean {near!r}?", "没有 {name!r} 这个命令。是不是想写 {near!r}？"
)
NOT_A_STATE = Words("{typed!r} is not a state. The states: {known}.", "{typed!r} 不是状态。状态有：{known}。")
NEAREST_STATE = Words(
    "{typed!r} is not a state. Did you mean {near}? The states: {known}.",
    "{typed!r} 不是状态。是不是想写 {near}？状态有：{known}。",
)
EMPTY_REMOTE = Words("it is empty. Name a git remote, such as origin.", "它是空的。请写一个 git 远程仓库，如 origin。")
NOT_A_TIME = Words(
    "{typed!r} is not a time in the past. Write 8h, 90m, 2d, 22:30 or 2026-05-13.",
    "{typed!r} 不是过去的时间。请写成 8h、90m、2d、22:30 或 2026-05-13。",
)
NEEDS_EXTRA = Words("this needs the `{extra}` extra ({modules})", "这需要可选组件 `{extra}`（{modules}）")
INSTALL = Words("Run `{command}`.", "请运行 `{command}`。")
INSTALL_IN_A_CLONE = Words("Run `{command}` in a clone of mdproto.", "请在 mdproto 的源码目录里运行 `{command}`。")
