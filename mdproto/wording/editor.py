"""What the language server says in an editor's menus and notes. The table of verbs has the titles of moves."""

from mdproto.wording import Words

INSERT = Words("Insert task {task}", "插入任务 {task}")
TITLE = Words("Title", "标题")
SET = Words("Set {task} to {state}", "将 {task} 改为{state}")
SET_BACK = Words("Set {task} back to {state}", "将 {task} 改回{state}")
ASSIGN = Words("Assign {task} to {owners}", "将 {task} 交给 {owners}")
WRITE = Words("Write {text}", "改为 {text}")
REMOVE = Words("Remove {text}", "删除 {text}")
ADD = Words("Add {text}", "加上 {text}")
USE_ID = Words("Use the id {task}", "使用编号 {task}")
ADD_REASON = Words("Add a line for the reason", "加一行写原因")
HEADING = Words("Mend the heading's spacing", "修正标题的空格")
CLEAR_STOP = Words("Clear STOP_NOW", "清空 STOP_NOW")
UNDO = Words("Undo this change", "撤销这处修改")
RESTORE = Words("Restore {task} as it was committed", "将 {task} 恢复为上次 commit 时的样子")
BEHIND = Words(
    "{task} changed on disk since this was loaded. Reload the file.", "{task} 在磁盘上已有改动，请重新载入此文件。"
)
THE_PM = Words("The PM writes the board and reviews submissions.", "PM：编写任务板，审核提交。")
