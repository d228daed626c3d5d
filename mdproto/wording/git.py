"""Git that fails, or is not there."""

from mdproto.wording import Words

FAILED = Words("git {command} failed: {cause}", "git {command} 失败：{cause}")
MEND_AND_RETRY = Words("Mend what git reports, and try again.", "请解决 git 报告的问题，然后重试。")
OBJECT_IS_MISSING = Words("object {oid} is missing", "缺少对象 {oid}")
NOT_INSTALLED = Words("git is not installed", "没有安装 git")
INSTALL = Words("Install git 2.38 or later.", "请安装 git 2.38 或更新的版本。")
NOT_IN_A_CHECKOUT = Words("{folder} is not in a git checkout", "{folder} 不在 git 仓库中")
GO_TO_THE_PROJECT = Words(
    "Go to your project's folder, or run `mdproto init` to start one here.",
    "请进入项目所在的文件夹，或运行 `mdproto init` 在这里新建项目。",
)
NOT_BARE = Words("{folder} is not a bare repository", "{folder} 不是裸仓库")
RUN_ON_THE_SERVER = Words("Run this on the server, in the repository's folder.", "请在服务器上该仓库的文件夹里运行。")
AND_MORE = Words("{listed} and more", "{listed} 等")
