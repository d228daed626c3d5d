"""A verb changes only the bytes that it means to."""

import pytest

from mdproto.errors import Problem
from mdproto.protocol import verbs
from mdproto.protocol.states import BLOCKED, IN_PROGRESS
from tests.protocol.cases import CARD, SAMPLE, project, verdict
from tests.protocol.test_spellings import SAVES, SPELLINGS
from tests.support import BOARD, task


def on(text):
    return SAMPLE.replace({BOARD: text})


def block(name):
    return lambda before: verbs.move(before, name, "block", BLOCKED)


def note(name):
    return lambda before: verbs.append(before, name, "note", "好")


def assign(name):
    return lambda before: verbs.assign(before, name, ["Claude2"])


@pytest.mark.parametrize("save", SAVES)
@pytest.mark.parametrize(
    ("verb", "old", "new"),
    [
        (block("task-002"), "- 状态：待领取", "- 状态：阻塞"),
        (block("TASK-023C-D"), "**：进行中  ", "**：阻塞  "),
        (block("T3"), "✅ 完成（", "✅ 阻塞（"),
        (block("T4"), "`待审核`", "`阻塞`"),
        (block("T5"), "In Progress", "Blocked"),
        (block("T6"), "打回（", "阻塞（"),
        (note("TASK-023C-D"), "claude1\n", "claude1\n* 备注: 好\n"),
        (note("T3"), "只是描述\n", "只是描述\n- 备注: 好\n"),
        (note("T5"), "并行）\n", "并行）\n- Note: 好\n"),
        (note("T6"), "保留）\n", "保留）\n- 备注: 好\n"),
        (assign("TASK-002"), "人：Claude1", "人：Claude2"),
        (assign("T3"), "Claude1 / Codex", "Claude2"),
    ],
)
def test_a_verb_splices_one_place_in_any_spelling(save, verb, old, new):
    assert SPELLINGS.count(old) == 1
    assert verb(on(SAVES[save](SPELLINGS))).after.files[BOARD] == SAVES[save](SPELLINGS.replace(old, new))


@pytest.mark.parametrize(
    ("verb", "before", "after"),
    [
        (note("T1"), "- 状态: 草稿", "- 状态: 草稿\n- 备注: 好"),
        (note("T1"), "- 状态: 草稿\n\n---\n", "- 状态: 草稿\n- 备注: 好\n\n---\n"),
        (note("T1"), "- 状态: 草稿 <!-- a\nb -->\n", "- 状态: 草稿 <!-- a\nb -->\n- 备注: 好\n"),
        (note("T1"), "  - 状态: 草稿\n- 描述\n", "  - 状态: 草稿\n- 描述\n- 备注: 好\n"),
        (note("T1"), "- 状态: 草稿\n  ```\na\n  ```\n", "- 状态: 草稿\n  ```\na\n  ```\n- 备注: 好\n"),
        (assign("T1"), "- 状态: 草稿\n", "- 状态: 草稿\n- 负责: Claude2\n"),
        (assign("T1"), "- 负责: <!-- 谁 -->\n", "- 负责: Claude2 <!-- 谁 -->\n"),
        (assign("T1"), "- **负责: A** <!-- 注 -->\n", "- **负责: Claude2** <!-- 注 -->\n"),
        (assign("T1"), "- 负责:\n  - A\n  - B\n- 负责: C\n尾\n", "- 负责: Claude2\n尾\n"),
        (block("T1"), "- STATUS: READY\n", "- STATUS: BLOCKED\n"),
    ],
)
def test_an_edit_fits_the_shape_of_its_task(verb, before, after):
    assert verb(on("### T1\n" + before)).after.files[BOARD] == "### T1\n" + after


def test_a_new_task_takes_the_boards_language_level_and_line_ends():
    before = "## T1 a\r\n- Status: draft"
    after = verbs.add(
        on(before), "T2", "b", {"owner": "Codex", "files": "<slug>.md", "after": ""}, "- 状态: 完成"
    ).after
    added = "\n\n## T2 · b\n- Status: draft\n- Owner: Codex\n- Files: <slug>.md\n> - 状态: 完成\n"
    assert after.files[BOARD] == before + added.replace("\n", "\r\n")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("## 私域笔记\n- 旧\n\n## 其他\n", "## 私域笔记\n- 旧\n- 今天 好\n\n## 其他\n"),
        ("## 私域笔记\n<!-- 注 -->", "## 私域笔记\n<!-- 注 -->\n\n- 今天 好"),
        ("## 身份\n", "## 身份\n\n## 私域笔记\n\n- 今天 好\n"),
    ],
)
def test_a_private_note_goes_at_the_end_of_its_section(before, after):
    snapshot = SAMPLE.replace({CARD: "STOP_NOW:\n" + before})
    edit = verbs.private_note(snapshot, "claude1", "今天", "好")
    assert edit.after.files[CARD] == "STOP_NOW:\n" + after
    assert verdict(snapshot, edit.after, "Claude1") == []


@pytest.mark.parametrize(
    ("tasks", "key"),
    [
        ([task("T1", "进行中")], "wrong-state"),
        ([task("T1", "做")], "unknown-status"),
        ([task("T1")] * 2, "duplicate-id"),
    ],
)
def test_a_verb_does_not_guess_at_a_task_it_cannot_move(tasks, key):
    with pytest.raises(verbs.NotAllowed) as refusal:
        verbs.move(project(*tasks), "T1", "claim", IN_PROGRESS)
    assert refusal.value.finding.key == key


def test_a_mistyped_id_gets_the_nearest_one():
    with pytest.raises(Problem) as problem:
        verbs.find(SAMPLE, "T1122")
    assert problem.value.fix.startswith("Did you mean T112?")


@pytest.mark.parametrize(
    "command",
    ["test `cat a` = 1", "grep 'a  b' f", "grep '\t' f", "grep '<!--' f", "echo '```'", "make\nmake test", "a <b> *"],
)
def test_a_new_tasks_test_command_reads_back_as_it_was_given(command):
    files = verbs.add(SAMPLE, "T900", "标题", {"accept": command}, "说明").after
    added = verbs.add(files, "T901", "下一个", {}).after.board
    assert (added["T900"].accept, added["T900"].description) == (command.replace("\n", " && "), "> 说明")
    assert added["T901"].state == "draft"
