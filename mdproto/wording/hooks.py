"""Installing the git hooks, and what the server's hook and the merge driver say."""

from mdproto.wording import Words

INSTALLED_ONE = Words("Installed the {name} hook in {folder}.", "已在 {folder} 安装 {name} 钩子。")
INSTALLED_TWO = Words(
    "Installed the {first} and {second} hooks in {folder}.", "已在 {folder} 安装 {first} 和 {second} 钩子。"
)
YOURS_IS_KEPT = Words(
    "Your {name} hook is kept in {folder}, and runs first.", "你原有的 {name} 钩子保存在 {folder}，会先运行。"
)
YOURS_ARE_UNCHANGED = Words(
    "The hooks in {folder} are unchanged, and run first.", "{folder} 中的钩子没有改动，会先运行。"
)
INSTALLED_THE_DRIVER = Words(
    "Installed the merge driver for the board and the cards.", "已安装任务板和角色卡的合并驱动。"
)
REMOVED = Words("Removed mdproto's hooks.", "已移除 mdproto 的钩子。")
WERE_NOT_INSTALLED = Words("mdproto's hooks were not installed.", "mdproto 的钩子本来就没有安装。")
YOURS_IS_BACK = Words("Your {name} hook is back in {folder}.", "你原有的 {name} 钩子已放回 {folder}。")
ANOTHER_IS_WRITING = Words("another mdproto is writing to this project", "另一个 mdproto 正在写入这个项目")
TRY_AFTER_IT = Words("Try again when it has finished.", "请等它结束后重试。")
PATH_IS_FIXED = Words(
    "core.hooksPath is fixed to {folder}, outside this repository's own config",
    "core.hooksPath 在本仓库的配置之外被固定为 {folder}",
)
CALL_THEM_YOURSELF = Words(
    'Call `mdproto check` from your pre-commit hook, and `mdproto hook commit-msg "$1"` from commit-msg.',
    '请在你的 pre-commit 钩子里调用 `mdproto check`，在 commit-msg 钩子里调用 `mdproto hook commit-msg "$1"`。',
)

NOT_RUN = Words("git does not run mdproto's {name} hook", "git 不会运行 mdproto 的 {name} 钩子")
NOT_EXECUTABLE = Words("{path} is not executable, so git skips it", "{path} 不可执行，git 会跳过它")
PROGRAM_IS_GONE = Words("the {name} hook runs {program}, which is gone", "{name} 钩子要运行 {program}，但它已不存在")
NO_DRIVER = Words("the merge driver for the board is not set up", "任务板的合并驱动没有配置")
INSTALL_AGAIN = Words("Run `mdproto hook install`.", "请运行 `mdproto hook install`。")
CANNOT_FIND_MDPROTO = Words(
    "mdproto: this git hook cannot find mdproto, which was at {program}",
    "mdproto：这个 git 钩子找不到 mdproto，它原先在 {program}",
)
INSTALL_OR_DELETE = Words(
    "  fix: Install mdproto and run `mdproto hook install` again, or delete {hook}.",
    "  修复：请安装 mdproto 并重新运行 `mdproto hook install`，或删除 {hook}。",
)

SIGNED_BY_OTHERS = Words(
    "{commit} is signed {roles}, which the login {login} may not push",
    "{commit} 的署名是 {roles}，账号 {login} 无权推送",
)
ROLES_OF_THE_LOGIN = Words(
    "Its roles are: {roles}. The server's mdproto.{login}.roles sets them.",
    "该账号的角色是：{roles}。由服务器上的 mdproto.{login}.roles 设定。",
)
NO_ROLES = Words("none", "无")
WOULD_REWRITE = Words(
    "this push would rewrite {branch}, the board's history", "这次推送会改写 {branch}，即任务板的历史"
)
PULL_FIRST = Words("Pull, then push without --force.", "请先拉取，再推送，不要加 --force。")
WOULD_DELETE = Words("{branch} holds the board, and may not be deleted", "任务板在 {branch} 上，不能删除该分支")
NAME_ANOTHER_BRANCH = Words("Set mdproto.branch on the server first.", "请先在服务器上设置 mdproto.branch。")

BOTH_ADDED = Words(
    "{path}: both sides added a task {task}. Both are kept: give one of them a new id.",
    "{path}：双方都添加了任务 {task}。两个都已保留，请给其中一个换编号。",
)
BOTH_CHANGED_A_FIELD = Words(
    "{path}: both sides changed the {field} of {task}. Keep one side, and delete the markers.",
    "{path}：双方都改了 {task} 的 {field}。请保留一方，并删除冲突标记。",
)
BOTH_CHANGED_A_TASK = Words(
    "{path}: both sides changed {task}. Keep one side, and delete the markers.",
    "{path}：双方都改了 {task}。请保留一方，并删除冲突标记。",
)
BOTH_CHANGED_LINES = Words(
    "{path}: both sides changed the same lines. Keep one side, and delete the markers.",
    "{path}：双方改了相同的行。请保留一方，并删除冲突标记。",
)
