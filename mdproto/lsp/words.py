"""What the editor's menus say, in Chinese and in English."""

from __future__ import annotations

from mdproto.protocol.vocabulary import Lang, word

WORDS = {
    "insert": ("插入任务 {}", "Insert task {}"),
    "title": ("标题", "Title"),
    "set": ("将 {} 改为{}", "Set {} to {}"),
    "set-back": ("将 {} 改回{}", "Set {} back to {}"),
    "assign": ("将 {} 交给 {}", "Assign {} to {}"),
    "write": ("改为 {}", "Write {}"),
    "remove": ("删除 {}", "Remove {}"),
    "add": ("加上 {}", "Add {}"),
    "use-id": ("使用编号 {}", "Use the id {}"),
    "add-reason": ("加一行写原因", "Add a line for the reason"),
    "heading": ("修正标题的空格", "Mend the heading's spacing"),
    "clear-stop": ("清空 STOP_NOW", "Clear STOP_NOW"),
    "undo": ("撤销这处修改", "Undo this change"),
    "restore": ("将 {} 恢复为上次提交的样子", "Restore {} as it was committed"),
    "behind": ("{} 在磁盘上已有改动，请重新载入此文件。", "{} changed on disk since this was loaded. Reload the file."),
    "the-pm": ("PM：编写任务板，审核提交。", "The PM writes the board and reviews submissions."),
}


def say(key: str, lang: Lang, *values: str) -> str:
    return word(WORDS, key, lang).format(*values)
