"""Approving several tasks, all of them, or at a risk, through a remote."""

import json

from benchmarks.fleet.server import MUTE_THEN_CUT
from tests.cli.submitting import submit
from tests.support import task

ON_REMOTE = ("--remote", "origin")


def share_submissions(fleet, *ids):
    fleet.share(*(task(key, "进行中") for key in ids), guarded=True)
    commits = [submit(fleet, key) for key in ids]
    fleet.git("push", "-q", "origin", *(f"mdproto/{key}" for key in ids))
    fleet.git("push", "-q")
    return commits


def lose_the_answer(fleet, *words):
    """Returns the keys under which the push is stored."""
    fleet.server.faults["pm"] = MUTE_THEN_CUT
    assert "Run the same command again" in fleet.mdproto(*words, code=1).stderr
    del fleet.server.faults["pm"]
    return set(json.loads(fleet.read(".git/mdproto/unanswered.json"))) - {"version"}


def test_a_lost_answer_is_found_again_and_one_id_is_stored_as_ever(fleet):
    commits = share_submissions(fleet, "T1", "T2", "T3", "T4")
    several = "task", "approve", "T1", "T2", *ON_REMOTE
    lose_the_answer(fleet, *several)
    assert fleet.json(*several)["ids"] == ["T1", "T2"]
    assert fleet.subjects().count("Approve T1, T2") == 1

    for words, given in [(["T3"], {"task": "T3"}), (["T4", "--seen", commits[3]], {"seen": commits[3], "task": "T4"})]:
        assert lose_the_answer(fleet, "task", "approve", *words, *ON_REMOTE) == {f"approve (('PM',), {given})"}
        assert fleet.json("task", "approve", *words, *ON_REMOTE)["id"] == words[0]


def test_a_risk_whose_first_step_got_no_answer_is_finished(fleet):
    share_submissions(fleet, "T1")
    fleet.mdproto("task", "reject", "T1", "--reason", "red", *ON_REMOTE)
    accept = "task", "approve", "T1", "--accept-risk", "flaky", *ON_REMOTE
    lose_the_answer(fleet, *accept)
    assert fleet.shared("T1") == "blocked"
    fleet.mdproto(*accept)
    assert (fleet.shared("T1"), "flaky" in fleet.read()) == ("approved", True)


def test_all_leaves_out_what_was_submitted_again_since_the_last_pull(fleet):
    share_submissions(fleet, "T1", "T2")
    other = fleet.machine("a")
    fleet.mdproto("task", "reject", "T1", "--reason", "slow")
    again = submit(fleet, "T1", text="faster\n")
    fleet.git("push", "-q", "origin", "mdproto/T1")
    fleet.git("push", "-q")

    said = other.json("task", "approve", "--all", "--as", "PM", *ON_REMOTE)
    assert (said["ids"], said["skipped"]) == (["T2"], [{"id": "T1", "commit": again, "why": "resubmitted"}])
    assert (fleet.shared("T1"), fleet.shared("T2")) == ("submitted", "approved")
