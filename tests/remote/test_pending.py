"""A pull that meets uncommitted edits, and verdicts and ids on a board that is behind."""

import pytest

from tests.supervisor.team import WORK
from tests.support import BOARD, CARDS, task

ON_REMOTE = ("--as", "PM", "--remote", "origin")
MINE = "### T2 · mine\n- 状态: 草稿\n- 负责: Codex\n"

pytestmark = pytest.mark.fleet


def rules(checkout, *args):
    return [finding["rule"] for finding in checkout.json("check", *args, code=None)["findings"]]


def submit(fleet):
    fleet.mdproto("task", "claim", "T1", "--as", "Claude1", "--remote", "origin")
    fleet.write("work.txt", fleet.git("rev-parse", "HEAD"))
    fleet.commit(role="Claude1")
    fleet.mdproto("task", "submit", "T1", "--test", "ok", "--as", "Claude1", "--remote", "origin")


def behind_a_second_submission(fleet):
    fleet.agent(WORK)
    fleet.share(task("T1"), task("T2", "草稿"))
    submit(fleet)
    behind = fleet.machine("a")
    fleet.mdproto("task", "reject", "T1", "--reason", "no", *ON_REMOTE)
    submit(fleet)
    return behind


def test_a_typed_task_and_a_pulled_one_with_its_id_are_both_kept(fleet):
    fleet.agent(WORK)
    fleet.share(task("T1", "草稿"))
    other = fleet.machine("a")
    fleet.mdproto("task", "add", "theirs", "--owner", "Codex", *ON_REMOTE)
    other.write(BOARD, other.read() + MINE)

    assert "duplicate-id" in other.mdproto("stop", "Codex", "now", *ON_REMOTE).stderr
    assert "duplicate-id" in rules(other, "--as", "PM")
    fleet.mdproto("note", "later", "--task", "T2", *ON_REMOTE)
    assert "duplicate-id" in str(other.work())
    other.edit("T2 · mine", "T3 · mine")
    other.work()

    theirs, mine = fleet.bare.git("show", f"main:{BOARD}").split("### ")[2:]
    assert ("T2 · theirs" in theirs, "later" in theirs, f"### {mine}\n") == (True, True, MINE.replace("T2", "T3"))
    assert other.git("status", "--porcelain") == ""


def test_a_typed_approval_does_not_land_a_submission_that_came_later(fleet):
    behind = behind_a_second_submission(fleet)
    behind.edit("状态: 提交", "状态: 通过")

    assert "conflict-markers" in str(behind.work())
    assert fleet.shared("T1") == "submitted"
    assert "conflict-markers" in rules(behind, "--as", "PM")

    behind.edit("<<<<<<< pulled\n- 状态: 提交\n=======\n- 状态: 通过\n>>>>>>> yours\n", "- 状态: 通过\n")
    behind.work()
    assert fleet.shared("T1") in ("approved", "done")


def test_a_verdict_is_refused_once_if_its_fetch_brings_a_newer_submission(fleet):
    behind = behind_a_second_submission(fleet)

    assert "the submission of T1 is now" in behind.mdproto("task", "approve", "T1", *ON_REMOTE, code=1).stderr
    behind.mdproto("task", "approve", "T1", *ON_REMOTE)


def test_a_verdict_goes_ahead_in_a_clone_that_showed_no_submission(fleet):
    fleet.share(task("T1"))
    behind = fleet.machine("a")
    submit(fleet)
    behind.mdproto("task", "approve", "T1", *ON_REMOTE)


def test_a_stop_replaces_one_that_was_set_elsewhere(fleet):
    fleet.share(task("T1"))
    other = fleet.machine("a")
    fleet.mdproto("stop", "Codex", "first", *ON_REMOTE)

    assert other.mdproto("stop", "Codex", "second", *ON_REMOTE).stderr == ""
    assert ("second" in other.read(CARDS["Codex"]), other.git("status", "--porcelain")) == (True, "")


def test_a_conflict_that_no_file_can_show_refuses_the_pull(fleet):
    fleet.share(task("T1", "草稿"))
    other = fleet.machine("a")
    fleet.git("rm", "-q", CARDS["Claude2"])
    fleet.edit("状态: 草稿", "状态: 待领取")
    fleet.push()

    def refusal():
        return other.mdproto("pause", *ON_REMOTE, code=1).stderr

    other.write(CARDS["Claude2"], other.read(CARDS["Claude2"]) + "more\n")
    assert "was removed on the remote" in refusal()
    other.git("restore", ".")
    other.edit("状态: 草稿", "状态: 阻塞")
    other.git("add", BOARD)
    other.git("restore", "--source=HEAD", BOARD)
    assert "a staged edit" in refusal()


def test_a_merge_may_not_bring_an_archived_id_onto_the_board(fleet):
    fleet.share(task("T1", "草稿"), guarded=True)
    other = fleet.machine("a")
    fleet.mdproto("task", "add", "theirs", "--owner", "Codex")
    fleet.mdproto("task", "cancel", "T2", "--reason", "no")
    fleet.mdproto("archive", *ON_REMOTE)
    other.edit("### T1", MINE.replace("草稿", "待领取") + "\n### T1")
    other.commit()
    other.mdproto("task", "claim", "T2", "--as", "Codex")

    assert "one of them is archived" in other.mdproto("note", "x", "--task", "T1", *ON_REMOTE, code=1).stderr
    other.pull()
    assert rules(other, "--as", "PM") == ["reused-id"]
    assert "reused-id" in other.run("git", "push", code=1).stderr

    other.edit("T2 · mine", "T3 · mine")
    other.git("commit", "-qa", "--amend", "-m", "Merge", "-m", "Mdproto-Role: PM")
    other.git("push", "-q")
    assert fleet.shared("T3") == "in-progress"


def test_an_approval_saved_again_from_its_old_buffer_is_still_held(fleet):
    behind = behind_a_second_submission(fleet)
    behind.edit("状态: 提交", "状态: 通过")
    buffer = behind.read()
    behind.work()
    behind.write(BOARD, buffer + "- more\n")
    behind.work()

    assert fleet.shared("T1") == "submitted"


def test_a_task_renumbered_in_its_old_buffer_does_not_remove_the_pulled_one(fleet):
    fleet.agent(WORK)
    fleet.share(task("T1", "草稿"))
    other = fleet.machine("a")
    fleet.mdproto("task", "add", "theirs", "--owner", "Codex", *ON_REMOTE)
    other.write(BOARD, buffer := other.read() + MINE)
    other.work()
    other.write(BOARD, buffer.replace("T2 · mine", "T3 · mine"))
    other.work()

    assert "T2 · theirs" in fleet.bare.git("show", f"main:{BOARD}")
    assert "T3 · mine" in other.read()
