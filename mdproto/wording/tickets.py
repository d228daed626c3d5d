"""What `mdproto import` says about a folder of tickets."""

from mdproto.wording import Words

IN_A_RUN = Words("a supervised run may not import tickets", "由调度器启动的运行不能导入工单")
ASK_THE_PM = Words("Ask the PM.", "请告诉 PM。")
UNREADABLE = Words("{task} would not be readable on the board", "{task} 写到任务板上会读不出来")
MEND_THE_BOARD = Words("Run `mdproto check`, and mend the board.", "请运行 `mdproto check`，先把任务板改好。")
CYCLE = Words("tickets wait for each other: {cycle}", "工单互相等待：{cycle}")
BREAK_THE_CYCLE = Words("Remove one blocker.", "请去掉其中一个依赖。")
WAITS_FOR_ONE_LEFT_OUT = Words("it waits for {ticket}, which was not imported", "它依赖的 {ticket} 没有导入")
MEND_THAT_ONE = Words("Mend {ticket}.", "请先改好 {ticket}。")

NO_TICKETS = Words("{folder} holds no tickets", "{folder} 里没有工单")
NAME_THE_FOLDER = Words(
    "Name the folder that has files such as 01-login.md.", "请指定放着 01-login.md 这类文件的目录。"
)
TOO_LARGE = Words("it is larger than the limit of 1 MB", "它超过了 1 MB 的上限")
SHORTEN_IT = Words("Shorten it.", "请缩短它。")
NOT_UTF8 = Words("it is not UTF-8 text", "它不是 UTF-8 文本")
SAVE_AS_UTF8 = Words("Save it as UTF-8.", "请另存为 UTF-8。")

NO_STATUS = Words("it has no status", "它没有状态")
ADD_A_STATUS = Words("Add a line such as `Status: ready`.", "请加一行，例如 `状态: 待领取`。")
TWO_STATUSES = Words("it has two statuses that differ", "它有两个不同的状态")
KEEP_ONE_STATUS = Words("Keep one status line.", "请只保留一行状态。")
UNKNOWN_STATUS = Words("its status, `{status}`, is not one known state", "它的状态 `{status}` 不是一个已知的状态")
WRITE_A_STATE = Words(
    "Write one of: draft, ready, in-progress, in review, done, blocked. Put remarks in brackets.",
    "请写其中之一：草稿、待领取、进行中、提交、完成、阻塞。备注放在括号里。",
)
NOT_PATHS = Words("its files, `{files}`, are not paths", "它的文件 `{files}` 不是路径")
LIST_PATHS = Words(
    "List paths or patterns, with commas between them and remarks in brackets.",
    "请列出路径或通配模式，用逗号分隔，备注放在括号里。",
)

UNKNOWN_BLOCKERS = Words(
    "its blockers, `{blockers}`, are not all tickets in this folder, beyond doubt",
    "无法确定它的依赖 `{blockers}` 都是这个目录里的工单",
)
LIST_BLOCKERS = Words(
    "List their numbers or file names, and put remarks in brackets.", "请列出它们的编号或文件名，备注放在括号里。"
)

FIELD_DROPPED = Words("{place}: imported without that field: {cause}", "{place}：已导入，但略去了这个字段：{cause}")
NOT_IMPORTED = Words("{place}: not imported: {cause}", "{place}：没有导入：{cause}")
NOT_TICKETS = Words("Not tickets: {files}", "不是工单：{files}")
NOTHING_TO_IMPORT = Words("Nothing to import", "没有可导入的工单")
IMPORTED = Words("Imported {count} ({commit})", "已导入 {count} 个（{commit}）")
WOULD_IMPORT = Words("Would import {count}", "将导入 {count} 个")
TOTAL = Words("{summary}.", "{summary}。")
TOTAL_WITH_EARLIER = Words("{summary}; {count} imported before.", "{summary}；另有 {count} 个此前已导入。")
