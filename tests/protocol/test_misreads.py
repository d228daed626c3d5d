"""Words that run on from a state, and tasks that stand where they are not read."""

import pytest

from mdproto.project.check.unread import unread_findings
from mdproto.protocol import verbs
from mdproto.protocol.snapshot import Snapshot
from mdproto.protocol.states import State
from tests.protocol.cases import SAMPLE, block, edited, project, verdict
from tests.support import BOARD, task

REMARKS = """\
ready (for now)|ready - soon|ready -- soon|ready—soon|ready: soon|ready, soon|ready. Soon|ready [soon]|**ready** ✅
ready on 2026-05-13|ready 2026-05-13 14:30|ready 2026-05-13T14:30:00Z|ready since May 13, 2026|ready 13 May 2026
ready today|ready by PM|ready by Alice on 5/13 (see above)|ready claude1|ready by Claude1 and Codex|ready #12
ready ~~for review~~|ready <!-- for review -->|待领取 @Claude1|待领取@小王 5月13日|待领取（可先做）|待领取，急
待领取 2026年5月13日 14:30|待领取 由 Claude1|`To Do`"""
RUN_ON = """\
ready for review|ready-for-human|ready_for_human|**ready** for review|ready *for review*|ready/human|ready?|ready 50%
ready \u200bnot|ready now
ready for PM|ready after 2026-06-01|ready 2026-05-13 unless Ann objects|ready by PM pending legal|ready by mistake
ready @Claude1 maybe|ready & waiting|To Do later|待领取 待法务确认|待领取\u3000但先等等|待领取-人工|待领取？"""


def with_status(status, *more):
    return project(task("T1", status) + "".join(f"{line}\n" for line in more))


@pytest.mark.parametrize("status", REMARKS.replace("\n", "|").split("|"))
def test_a_date_a_role_or_what_is_set_off_is_a_remark(status):
    assert verdict(with_status("draft"), with_status(status)) == []


@pytest.mark.parametrize("status", RUN_ON.replace("\n", "|").split("|"))
def test_other_words_are_an_error_until_they_are_committed(status):
    draft, written = with_status("draft"), with_status(status)
    assert written.board["T1"].state is State.READY
    assert verdict(draft, written) == verdict(draft, written, whole=True) == ["unclear-status"]
    assert verdict(Snapshot({}), written) == ["unclear-status"]
    assert verdict(draft, written, historic=True) == verdict(written, written, whole=True) == ["unclear-status?"]
    assert verdict(written, with_status(status, "- Priority: high")) == ["unclear-status?"]


def test_chinese_words_that_touch_the_state_are_no_state():
    assert verdict(with_status("提交", block()), with_status("通过但需法务确认", block())) == ["unknown-status"]


def test_the_reason_beside_a_state_comes_along_with_each_move():
    files = with_status("blocked waiting for keys")
    assert verdict(with_status("ready"), files) == []
    for verb, state, role in (("unblock", State.READY, "PM"), ("claim", State.IN_PROGRESS, "Claude1")):
        before, files = files, verbs.move(files, "T1", verb, state).after
        assert verdict(before, files, role) == ["unclear-status?"]
    assert verdict(files, edited(files, "keys", "locks"), "Claude1") == ["unclear-status"]


def test_the_reason_for_a_block_does_not_ride_into_an_approval():
    held = with_status("blocked pending legal check", block())
    assert verdict(held, edited(held, "blocked", "approved")) == ["unclear-status"]


@pytest.mark.parametrize("line", ["- ☐ Draw", "☑️ Draw", "1. [ ] Draw", "* ✅ Draw", "- 【 】画图", "- [] Draw"])
def test_a_list_with_other_boxes_is_not_read_either(line):
    empty = SAMPLE.replace({BOARD: "# Board\n"})
    listed = SAMPLE.replace({BOARD: f"# Board\n{line}\n"})
    assert verdict(empty, listed) == ["unread-shape"]
    assert verdict(listed, listed, whole=True) == ["unread-shape?"]
    assert [(finding.rule, finding.line) for finding in unread_findings(listed)] == [("unread-shape", 2)]
    beside_tasks = SAMPLE.replace({BOARD: f"# Board\n{line}\n\n{task('T1')}"})
    assert unread_findings(beside_tasks) == []


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        (None, ["missing-file"]),
        ("\n", ["half-written"]),
        ("# Board\n", []),
        ("# Board\n- [ ] T1 Draw\n", ["unread-shape"]),
        ("# Board\n### Draw\n- Status: ready\n", ["status-without-id"]),
        ("# Board\n```\n" + task("T1"), ["unclosed-fence"]),
        ("# Board\n<<<<<<< ours\n" + task("T1"), ["conflict-markers"]),
    ],
)
def test_a_board_with_unread_tasks_is_told_from_an_empty_one(text, rules):
    assert [finding.rule for finding in unread_findings(SAMPLE.replace({BOARD: text}))] == rules
