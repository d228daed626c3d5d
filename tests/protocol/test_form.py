"""Nothing vanishes quietly, and nobody is refused for an error that was there before."""

import pytest

from mdproto.protocol.cutting import MAX_TASKS
from mdproto.protocol.facts import Fault
from mdproto.protocol.findings import exit_code
from tests.protocol.cases import CARD, SAMPLE, edited, findings, form, project, verdict
from tests.support import BOARD, HANDOVER, OVERVIEW, task

ONE, TWO = task("T1"), task("T2")

FAULTS = [
    (ONE + ONE, "duplicate-id", 5),
    (ONE + task("t1"), "duplicate-id", 5),
    ("### T1\n- 负责: Codex\n", "missing-status", 1),
    (task("T1", "进行钟"), "unknown-status", 2),
    (task("T1", ""), "unknown-status", 2),
    (task("T1", "进行中 / 阻塞"), "unknown-status", 2),
    (task("T1", "进行中 → 提交"), "unknown-status", 2),
    (task("T1", "不通过"), "unknown-status", 2),
    (ONE + "- 状态: 完成\n", "doubled-status", 5),
    (ONE + "**T2 粗体**\n- 状态: 完成\n", "doubled-status", 6),
    (ONE + "### 没有编号\n- 状态: 草稿\n", "status-without-id", 6),
    (ONE + "##### T2 太深\n- 状态: 草稿\n", "status-without-id", 6),
    ("# T1 太浅\n状态: 草稿\n", "status-without-id", 2),
    ("T1 · 下划线标题\n---\n状态: 草稿\n", "status-without-id", 3),
    (task("T1", owner="Claude10"), "unknown-owner", 3),
    (task("T1", owner="待定"), "no-owner", 1),
    (ONE + "```\n" + TWO, "unclosed-fence", 5),
    (ONE + "~~~~\n" + TWO + "~~~\n", "unclosed-fence", 5),
    (ONE + "```\n" + TWO + "```sh\nmake\n```\n", "unclosed-fence", 5),
    (ONE + "<!-- 待办\n" + TWO, "unclosed-comment", 5),
    (ONE + "<!-- 待办\n" + TWO + "<!-- 别的 -->\n", "unclosed-comment", 5),
    (ONE + "见 <!-- 待办\n" + TWO + "a --> b\n", "unclosed-comment", 5),
    (ONE + "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n", "conflict-markers", 5),
    ("| 编号 | 状态 |\n|---|---|\n| 1 | 草稿 |\n", "unread-shape", 1),
    ("ID | Status\n---|---\nT1 | draft\n", "unread-shape", 1),
    ("# 板\n- [ ] 写登录页\n", "unread-shape", 2),
    ("# 板\n1. T1 写登录页（待领取）\n", "unread-shape", 2),
    ("| T7 | 草稿 |\n" + ONE, "unread-shape", 1),
    (ONE + "- 优先级: 尽快\n", "unclear-value.priority", 5),
    (ONE + "- 运行上限: 0\n", "unclear-value.limit", 5),
    (ONE + "- 依赖: 等设计稿\n", "unclear-value.after", 5),
    (ONE + TWO + task("T3") + "- 依赖: T1~T2\n", "unclear-value.after", 13),
    (ONE.replace("### ", "###"), "heading-space", 1),
    (ONE.replace("### ", "###\u3000"), "heading-space", 1),
]


@pytest.mark.parametrize(("text", "key", "line"), FAULTS)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_each_fault_gets_a_finding_with_its_line(text, key, line, newline):
    text = text.replace("\n", newline)
    found = form(text)
    assert (found[0], {other for other, _ in found}) == ((key, line), {key})
    assert key in [f.key for f in findings(project(), SAMPLE.replace({BOARD: text}))]


@pytest.mark.parametrize("text", [text for text, _, _ in FAULTS])
def test_a_fault_that_was_there_refuses_nobody(text):
    before = SAMPLE.replace({BOARD: text + "\n" + task("T9")})
    moved = SAMPLE.replace({BOARD: "\n\n" + text + "\n" + task("T9", "进行中")})
    assert [key for key in verdict(before, moved, "Claude1") if "?" not in key] == []


def test_a_second_fault_of_the_same_kind_is_new():
    assert verdict(project(ONE, ONE), project(ONE, ONE, ONE)) == ["duplicate-id"]


def test_an_old_fault_stays_old_when_its_advice_changes():
    before = project(task("T1", owner="Claude22"))
    assert verdict(before, before.replace({"协作/后端-Claude2.md": None})) == []


def test_removing_a_card_orphans_its_tasks_but_for_finished_ones():
    before = project(ONE, task("T2", "完成"))
    assert verdict(before, before.replace({CARD: None})) == ["unknown-owner", "unknown-owner?"]


def test_the_pm_mends_a_duplicate_by_renaming_or_removing_either_one():
    working = task("T1", "进行中")
    before = project(working, ONE)
    for after in (project(working), project(ONE), project(working.replace("T1", "T2"), ONE)):
        assert verdict(before, after) == []


def test_only_the_pm_mends_an_unknown_status():
    before = project(task("T1", "做完"))
    assert verdict(before, project(task("T1", "完成"))) == []
    assert verdict(before, project(task("T1", "进行中")), "Claude1") == ["pm-only.status-line"]


@pytest.mark.parametrize(
    ("after", "near"),
    [
        (project(task("T1", "进行钟")), "进行中"),
        (project(task("T1", "in progres")), "in-progress"),
        (project(task("T1", owner="Codx")), "Codex"),
        (edited(project(ONE), "ACTIVE", "PAUSE", OVERVIEW), "PAUSED"),
    ],
)
def test_a_mistyped_word_gets_the_nearest_right_one(after, near):
    [found] = findings(project(ONE), after, "PM")
    assert found.fix.startswith(f"Did you mean {near}?")


def test_an_owners_slip_gets_one_finding():
    assert verdict(project(ONE), project(task("T1", "进行钟")), "Claude1") == ["unknown-status"]


@pytest.mark.parametrize(
    "text",
    [
        SAMPLE.files[BOARD],
        "",
        "# 板\n状态: 进行中\n" + ONE,
        "## 图例\n- 状态: 待领取 / 进行中\n" + ONE,
        "| 状态 | 含义 |\n|---|---|\n| 草稿 | 还没派 |\n",
        "| T1 | 概览 |\n- [ ] 发布前检查\n" + ONE,
        "## Q3 目标\n### UTF-8\n" + ONE,
        ONE + "注释写作 `<!--`。\n",
        ONE + "```\n<<<<<<< HEAD\n```\n",
    ],
)
def test_ordinary_prose_is_left_in_peace(text):
    assert form(text) == []


@pytest.mark.parametrize("path", [BOARD, OVERVIEW, CARD, HANDOVER])
@pytest.mark.parametrize("encoding", ["gbk", "utf-16", "utf-16-le"])
def test_text_that_is_not_utf8_says_so_and_the_pm_can_mend_it(path, encoding):
    broken = SAMPLE.replace({path: SAMPLE.files[path].encode(encoding).decode("utf-8", "surrogateescape")})
    found = findings(SAMPLE, broken)
    assert [(f.key, f.path, f.fix) for f in found] == [("not-utf8", path, "Save it as UTF-8.")]
    assert exit_code(found) == 2
    assert verdict(broken, SAMPLE) == []


def test_a_board_past_the_limit_is_refused_before_it_is_read_through():
    huge = SAMPLE.replace({BOARD: "".join(f"### T{n}\n" for n in range(MAX_TASKS + 5000))})
    assert verdict(SAMPLE, huge) == ["too-large"]
    assert len(huge.board.spans) == MAX_TASKS + 1


def test_a_card_needs_a_usable_name_of_its_own():
    assert form("STOP_NOW:\n", "协作/前端-A B.md") == [("bad-role-name", 1)]
    assert form("STOP_NOW:\n", "协作/测试-codex.md") == [("duplicate-role", 1)] * 2


def test_what_the_caller_looked_up_is_reported():
    fault = (Fault(OVERVIEW, 2, "x"),)
    found = verdict(SAMPLE, SAMPLE, ignored=(BOARD,), bad_settings=fault, broken_links=fault, unreachable_cards=(CARD,))
    assert sorted(found) == ["bad-setting", "broken-link?", "ignored-file", "unreachable-card?"]
