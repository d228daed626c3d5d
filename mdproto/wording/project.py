"""Finding and locking a project's files."""

from mdproto.wording import Words

LOCKED = Words("another mdproto is writing to this project", "另一个 mdproto 正在写入这个项目")
WAIT_FOR_IT = Words("Try again when it has finished.", "请等它结束后重试。")
NO_BOARD = Words("{root} has no task board ({boards})", "{root} 没有任务板（{boards}）")
RUN_INIT = Words("Run `mdproto init`.", "请运行 `mdproto init`。")
TOO_LARGE = Words("{path} is larger than the limit of {limit} MB", "{path} 超过了 {limit} MB 的上限")
MOVE_PART = Words("Move part of it to another folder.", "请把其中一部分移到别的文件夹。")
