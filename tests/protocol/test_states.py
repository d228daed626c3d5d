"""Every pair of states, against tables worked out from the protocol and not from the code."""

import re

import pytest

from mdproto.protocol.states import MOVES, Party, State, steps
from mdproto.protocol.vocabulary import STATE_WORDS
from tests.protocol.cases import block, findings, project, verdict
from tests.support import DATA, task

WORDS = ["草稿", "待领取", "进行中", "提交", "通过", "打回", "完成", "阻塞"]

# A row is where the task was and a column where it goes, both in the order of WORDS.
# `x` is allowed, `s` is allowed with a new submission block, and `.` is refused.
TABLES = {
    "Claude1": """
        x . . . . . . .
        . x x s . . . .
        . . x s . . . .
        . . . x . . . .
        . . . . x . . .
        . . x s . x . .
        . . . . . . x .
        . . . . . . . x""",
    "PM": """
        x x . . . . . x
        . x . . . . . x
        . . x . . . . x
        . . . x x x x x
        . . . . x . x x
        . . . . . x . x
        . . . . . . x x
        x x . x x x x x""",
    "PM,Claude1": """
        x x x s s s s x
        . x x s s s s x
        . . x s s s s x
        . . x x x x x x
        . . . . x . x x
        . . x s s x s x
        . . . . . . x x
        x x x x x x x x""",
    "Codex": """
        x . . . . . . .
        . x . . . . . .
        . . x . . . . .
        . . . x . . . .
        . . . . x . . .
        . . . . . x . .
        . . . . . . x .
        . . . . . . . x""",
}


def passes(old, new, roles, *, submits=False, owner="Claude1"):
    before = project(task("T1", old, owner, block(owner)))
    after = project(task("T1", new, owner, block(owner), *[block(owner, test="again")] * submits))
    return not [f for f in findings(before, after, roles) if f.severity == "error"]


def table(roles, **options):
    def cell(old, new):
        return (
            "x"
            if passes(old, new, roles, **options)
            else "s"
            if passes(old, new, roles, submits=True, **options)
            else "."
        )

    return [cell(old, new) for old in WORDS for new in WORDS]


@pytest.mark.parametrize("roles", TABLES)
def test_all_64_moves_follow_the_table(roles):
    assert table(roles) == TABLES[roles].split()


def test_a_pm_who_owns_a_task_has_both_sets_of_moves():
    assert table("PM", owner="PM") == TABLES["PM,Claude1"].split()


@pytest.mark.parametrize("roles", ["", "Claude10", "Claude"])
def test_an_unknown_writer_moves_nothing(roles):
    assert table(roles) == TABLES["Codex"].split()


def test_a_role_is_matched_whatever_its_case():
    assert table("CLAUDE1") == TABLES["Claude1"].split()


@pytest.mark.parametrize(
    ("old", "new", "roles", "key"),
    [
        ("提交", "通过", "Claude1", "pm-only.state"),
        ("待领取", "进行中", "Codex", "owner-only.state"),
        ("待领取", "进行中", "PM", "owner-only.state"),
        ("进行中", "提交", "Claude1", "no-submission"),
        ("完成", "草稿", "PM", "illegal-move"),
        ("提交", "进行中", "Claude1", "illegal-move.none"),
        ("阻塞", "提交", "PM", "no-submission"),
        ("阻塞", "通过", "PM", "no-submission"),
    ],
)
def test_a_refused_move_gets_one_finding_that_names_the_cause(old, new, roles, key):
    assert verdict(project(task("T1", old)), project(task("T1", new)), roles) == [key]


@pytest.mark.parametrize("state", WORDS)
def test_a_new_task_starts_as_a_draft_or_ready(state):
    expected = [] if state in ("草稿", "待领取") else ["illegal-start"]
    assert verdict(project(), project(task("T1", state))) == expected


@pytest.mark.parametrize("state", WORDS)
def test_a_task_leaves_the_board_as_a_draft_or_done(state):
    expected = [] if state in ("草稿", "完成") else ["illegal-removal"]
    assert verdict(project(task("T1", state)), project()) == expected


@pytest.mark.parametrize("state", ["打回", "阻塞"])
def test_turning_a_task_back_with_no_reason_warns(state):
    assert verdict(project(task("T1", "提交")), project(task("T1", state))) == ["no-reason?"]


@pytest.mark.parametrize(
    "lines",
    [
        ["打回（缺少摘要）"],
        ["打回: 缺少摘要"],
        ["打回", "缺少摘要"],
        ["打回", "- 备注: 打回: 缺少摘要"],
        ["打回", "- 缺少摘要"],
    ],
)
def test_the_reason_is_whatever_came_with_the_move(lines):
    before = project(task("T1", "提交", "Claude1", "- 旧的描述"))
    after = project(task("T1", lines[0], "Claude1", "- 旧的描述", *lines[1:]))
    assert verdict(before, after) == []
    assert after.board["T1"].added_since(before.board["T1"]) == "缺少摘要"


MANUAL = (DATA.parents[1] / "docs/protocol.md").read_text("utf-8").partition("\n## States\n")[2].partition("\n## ")[0]


def test_the_manuals_diagram_has_every_move_and_no_other():
    inside = set(re.findall(r"\w+", re.search(r"subgraph others(.*?)\n +end\n", MANUAL, re.S)[1]))
    nodes = {state.value.removeprefix("in-"): state for state in State}
    drawn = {
        (nodes[start], party.lower(), nodes[end])
        for source, party, targets in re.findall(r"^ +(\w+) -\.?->\|(\w+)\| ([\w &]+)", MANUAL, re.M)
        for start in (inside & nodes.keys() if source == "others" else [source])
        for end in targets.split(" & ")
    }
    assert drawn == {(old, party, new) for old in State for party in Party for new in steps(old, [party])}


def test_the_manuals_table_is_the_table_of_moves():
    rows = [line.split("|")[1:5] for line in MANUAL.split("\n") if line.startswith("| `")]
    written = {
        State(state.strip(" `")): (chinese.strip(), *(tuple(re.findall(r"`([\w-]+)`", cell)) for cell in moves))
        for state, chinese, *moves in rows
    }
    assert written == {state: (STATE_WORDS[state][0], *moves) for state, moves in MOVES.items()}
