import pytest

from benchmarks.fleet.server import CUT, MUTE, MUTE_THEN_CUT
from tests.support import CARDS, task

ON_REMOTE = ("--remote", "origin")


def test_one_of_several_equal_claims_wins(fleet):
    fleet.share(task("T1"))
    same_second = {"GIT_AUTHOR_DATE": "1700000000 +0000", "GIT_COMMITTER_DATE": "1700000000 +0000"}
    machines = [fleet.machine(name) for name in "abc"]
    fleet.server.latency = 0.1
    claims = [m.start("task", "claim", "T1", "--as", "Claude1", *ON_REMOTE, env=same_second) for m in machines]

    assert sorted(claim.wait() for claim in claims) == [0, 1, 1]
    assert [machine.state("T1") for machine in machines] == ["in-progress"] * 3


@pytest.mark.fleet
def test_tasks_added_at_once_get_different_ids(fleet):
    fleet.share(task("T1"))
    machines = [fleet.machine(name) for name in "abc"]
    adds = [m.start("task", "add", "New", "--owner", "Codex", "--as", "PM", *ON_REMOTE) for m in machines]

    assert [add.wait() for add in adds] == [0, 0, 0]
    assert sorted(add.output.strip() for add in adds) == ["T2", "T3", "T4"]


@pytest.mark.fleet
def test_a_verb_that_cannot_reach_the_remote_changes_nothing(fleet):
    fleet.share(task("T1", "草稿"))
    head, fleet.server.faults["pm"] = fleet.git("rev-parse", "HEAD"), CUT

    assert "origin cannot be reached" in fleet.mdproto("task", "dispatch", "T1", *ON_REMOTE, code=1).stderr
    assert (fleet.git("rev-parse", "HEAD"), fleet.state("T1")) == (head, "draft")
    assert "in this checkout alone" in fleet.mdproto("stop", "Codex", "now", *ON_REMOTE, code=1).stderr
    assert "STOP_NOW: now" in fleet.read(CARDS["Codex"])


def test_a_verb_whose_answer_was_lost_is_never_done_twice(fleet):
    fleet.share(task("T1"))
    add = "task", "add", "New", "--owner", "Codex", *ON_REMOTE
    fleet.server.faults["pm"] = MUTE
    assert fleet.mdproto(*add).stdout == "T2\n"

    fleet.server.faults["pm"] = MUTE_THEN_CUT
    assert "Run the same command again" in fleet.mdproto(*add, code=1).stderr
    del fleet.server.faults["pm"]

    assert [fleet.mdproto(*add).stdout for _ in range(2)] == ["T3\n", "T4\n"]


@pytest.mark.fleet
def test_resume_clears_a_stop_that_was_set_elsewhere(fleet):
    fleet.share(task("T1"))
    other = fleet.machine("a")
    fleet.mdproto("stop", "Codex", "wait", *ON_REMOTE)
    other.mdproto("resume", "Codex", "--as", "PM", *ON_REMOTE)

    assert "wait" not in fleet.bare.git("show", f"main:{CARDS['Codex']}")
    assert other.git("status", "--porcelain") == ""


@pytest.mark.fleet
def test_work_submitted_from_a_side_branch_goes_along(fleet):
    fleet.share(task("T1", "进行中"), guarded=True)
    fleet.git("checkout", "-q", "-b", "side")
    fleet.write("work.txt", "done\n")
    fleet.commit(role="Claude1")
    fleet.git("checkout", "-q", "main")
    fleet.mdproto("task", "submit", "T1", "--test", "ok", "--commit", "side", "--as", "Claude1", *ON_REMOTE)

    assert fleet.bare.git("show", "mdproto/T1:work.txt") == "done"


def test_status_says_when_its_board_is_behind_the_remote(fleet):
    fleet.share(task("T1"))
    fleet.machine("a").mdproto("task", "claim", "T1", "--as", "Claude1", *ON_REMOTE)
    assert "is 1 commit behind origin" in fleet.mdproto("status", *ON_REMOTE).stderr

    fleet.pull()
    assert fleet.mdproto("status", *ON_REMOTE).stderr == ""


def test_a_remote_that_does_not_exist_is_named(fleet):
    assert "Use one of: origin" in fleet.mdproto("task", "dispatch", "T113", "--remote", "orign", code=2).stderr


def test_a_side_branch_is_refused_and_not_published(fleet):
    fleet.share(task("T1"))
    for checkout in (fleet, fleet.machine("a")):
        checkout.git("switch", "-qc", "side")
        assert "is on main" in checkout.mdproto("task", "claim", "T1", "--as", "Claude1", *ON_REMOTE, code=2).stderr
    assert fleet.refs("refs/heads") == ["refs/heads/main"]


@pytest.mark.fleet
def test_a_login_that_can_fetch_but_not_push_is_not_taken_for_an_outage(fleet):
    fleet.share(task("T1", "草稿"))
    fleet.git("remote", "set-url", "origin", fleet.bare.root)
    fleet.git("config", "remote.origin.receivepack", "echo not today >&2; false")

    assert "takes no push: not today" in fleet.mdproto("task", "dispatch", "T1", *ON_REMOTE, code=1).stderr
