import re

from hypothesis import given, settings
from hypothesis import strategies as st

from mdproto.protocol import cutting
from mdproto.protocol.board import Board
from tests.support import board, task

PIECES = st.sampled_from(
    [
        *(f"{'#' * depth} {name}\n" for depth in (1, 2, 3, 4) for name in ("T1", "T2", "T3", "Q3", "Q4", "Notes")),
        *("- 状态: 草稿\n", "- 负责: PM\n", "```\n", "<!--", "-->", "\n", "\r\n", "#", " ", "4", "words"),
    ]
)


def cut_after(earlier, text):
    cutting._last = cutting._Version("", [])
    Board(earlier)
    found = Board(text)
    return list(found.spans.items()), found.repeats


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(PIECES, min_size=25, max_size=60), st.integers(0, 60), st.integers(0, 3), st.lists(PIECES, max_size=3))
def test_how_a_board_is_cut_does_not_depend_on_the_one_before(pieces, at, removed, added):
    old, new = "".join(pieces), "".join([*pieces[:at], *added, *pieces[at + removed :]])
    assert cut_after(old, new) == cut_after("", new)
    assert cut_after(new, old) == cut_after("", old)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(PIECES, min_size=25, max_size=60), st.integers(0, 60), st.integers(0, 3), st.lists(PIECES, max_size=3))
def test_changed_tasks_are_found_by_looking_only_near_the_change(pieces, at, removed, added):
    numbered = [re.sub(r"[TQ]\d", rf"\g<0>{number}", piece) for number, piece in enumerate([*pieces, *added])]
    kept, added = numbered[: len(pieces)], numbered[len(pieces) :]
    old, new = Board("".join(kept)), Board("".join([*kept[:at], *added, *kept[at + removed :]]))
    for before, after in ((old, new), (new, old)):
        texts = [{key: side.text[start:end] for key, (start, end) in side.spans.items()} for side in (before, after)]
        differing = {key for key in {*texts[0], *texts[1]} if texts[0].get(key) != texts[1].get(key)}
        assert sorted(after.changed_keys(before)) == sorted(differing)


def test_only_the_tasks_near_a_change_are_scanned_again(monkeypatch):
    old = board(*(task(f"T{number}") for number in range(1000)))
    Board(old)
    scanned = []
    monkeypatch.setattr(cutting.fields, "task_id", lambda typed: scanned.append(typed) or typed)
    new = Board(old.replace("任务 T500", "a longer title"))
    assert len(scanned) < 10
    assert new["T999"].text == task("T999")
