import pytest

from mdproto.protocol.diff import differences
from mdproto.protocol.merge import Conflict, keep_theirs, merge, with_tasks_from
from tests.support import board, task

ONE, TWO, THREE = task("T1"), task("T2"), task("T3")
BASE = board(ONE, TWO)


def noted(*notes, state="待领取"):
    return board(task("T1", state, "Claude1", *(f"- 备注: {note}" for note in notes)), TWO)


@pytest.mark.parametrize(
    ("ours", "theirs", "expected"),
    [
        (board(task("T1", owner="Codex"), TWO), noted(state="进行中"), board(task("T1", "进行中", "Codex"), TWO)),
        (noted("a"), noted("b"), noted("a", "b")),
        (noted("a"), noted("a", "b"), noted("a", "b")),
        (board(TWO, ONE), noted("b"), board(TWO, task("T1", "待领取", "Claude1", "- 备注: b"))),
        (board(ONE, TWO, THREE), board(ONE, TWO, task("T4")), board(ONE, TWO, THREE, task("T4"))),
        (board(ONE), board(ONE, TWO, THREE), board(ONE, THREE)),
        ("\ufeff" + noted("a").replace("\n", "\r\n"), noted("b"), "\ufeff" + noted("a", "b").replace("\n", "\r\n")),
    ],
)
def test_changes_to_different_tasks_and_fields_merge(ours, theirs, expected):
    assert merge(BASE, ours, theirs, board=True) == (expected, [])


def test_two_changes_to_one_field_are_a_conflict_and_the_rest_still_merges():
    ours, theirs = noted(state="阻塞"), noted("b", state="进行中")
    conflict = Conflict("T1", "status", "- 状态: 阻塞", "- 状态: 进行中")
    assert merge(BASE, ours, theirs, board=True) == (noted("b", state="阻塞"), [conflict])
    assert merge(BASE, ours, theirs, board=True, resolve=keep_theirs) == (theirs, [conflict])


def submitted(state, *commits):
    return board(task("T1", state, "Claude1", *(f"- 提交:\n    commit: {commit}" for commit in commits)), TWO)


def test_a_verdict_conflicts_with_a_newer_submission_on_either_side():
    base, approved, again = submitted("提交", "aaaa"), submitted("通过", "aaaa"), submitted("提交", "aaaa", "bbbb")
    assert merge(base, approved, again, board=True) == (
        submitted("通过", "aaaa", "bbbb"),
        [Conflict("T1", "status", "- 状态: 通过", "- 状态: 提交")],
    )
    assert merge(base, again, approved, board=True) == (
        again,
        [Conflict("T1", "status", "- 状态: 提交", "- 状态: 通过")],
    )


def test_a_verdict_that_has_seen_the_newer_submission_merges():
    approved = submitted("通过", "aaaa", "bbbb")
    assert merge(submitted("提交", "aaaa"), approved, submitted("提交", "aaaa", "bbbb"), board=True) == (approved, [])


def test_removing_what_the_other_side_changed_or_adding_the_same_id_is_a_conflict():
    assert [c.task for c in merge(BASE, board(TWO), noted("b"), board=True).conflicts] == ["T1"]
    assert [c.task for c in merge(BASE, BASE + THREE, BASE + task("T3", "草稿"), board=True).conflicts] == ["T3"]


def test_a_page_merges_neighbouring_lines_but_not_two_rewrites_of_one():
    assert merge("a\nb\n", "A\nb\n", "a\nB\n", board=False) == ("A\nB\n", [])
    assert merge("a\nb\n", "x\nb\n", "y\nb\n", board=False) == ("x\nb\n", [Conflict(None, None, "x", "y")])


def test_tasks_are_taken_from_another_version():
    text = board(task("T1", "坏的"), task("T3", "进行中"), task("T4"))
    assert with_tasks_from(text, board(ONE, TWO, THREE), {"T1", "T2", "T4"}) == board(ONE, TWO, task("T3", "进行中"))


def test_a_long_row_with_repeats_is_matched_in_order():
    old = [key for n in range(300) for key in (str(n), "same")]
    new = ["top", *old[:100], *old[102:], "end"]
    assert list(differences(old, new)) == [(0, 0, 0, 1), (100, 102, 101, 101), (600, 600, 599, 600)]


def test_a_line_that_one_side_added_twice_stays_twice():
    assert merge("a\n", "a\nb\n", "a\nb\nb\n", board=False) == ("a\nb\nb\n", [])


def test_removing_one_of_two_equal_lines_keeps_the_other():
    merged = merge("x\na\nb\nx\n", "x\nb\nx\nc\n", "x\na\nb\nd\n", board=False)
    assert sorted(merged.text.split()) == ["b", "c", "d", "x"]
