"""Commands on a machine other than the one that runs the task."""

import pytest

from benchmarks.fleet.server import CUT
from tests.supervisor.team import HANG, WORK, kinds
from tests.support import BOARD, HANDOVER, task

ON_REMOTE = ("--remote", "origin")

pytestmark = pytest.mark.fleet


def test_a_service_is_given_the_remote_and_the_roles(fleet):
    unit = fleet.mdproto("service", "--systemd", "--role", "codex", *ON_REMOTE, "--trust-remote").stdout
    assert "supervise --role Codex --remote origin --trust-remote" in unit.replace('"', "")
    assert "no git remote named orign" in fleet.mdproto("service", "--remote", "orign", code=2).stderr


@pytest.mark.parametrize("command", ["pause", "supervise", "status", "service", "wait"])
def test_an_empty_remote_is_refused(repo, command):
    assert "it is empty" in repo.mdproto(command, "--remote", "", code=2).stderr


def test_a_supervisor_without_the_remote_warns_of_other_machines(fleet):
    fleet.agent(HANG, stop_grace=0.1)
    fleet.share(task("T1"))
    machine = fleet.machine("a")
    machine.serve().until(lambda: fleet.pid("T1"))
    fleet.pull()
    assert "T1 was started on another machine" in fleet.mdproto("supervise", "--dry-run").stderr
    assert machine.mdproto("supervise", "--dry-run").stderr == ""

    fleet.mdproto("status", *ON_REMOTE)
    fleet.server.faults["pm"] = CUT
    assert "T1 is leased to a" in str(kinds(fleet.supervise("--max-tasks", "0"), "warning"))


def test_a_shallow_clone_may_not_supervise(fleet):
    fleet.share(task("T1"))
    shallow = fleet.root.parent / "shallow"
    fleet.git("clone", "-q", "--depth=1", fleet.bare.root.as_uri(), shallow)
    assert "git fetch --unshallow origin" in fleet.mdproto("supervise", *ON_REMOTE, cwd=shallow, code=2).stderr


def test_a_block_that_the_server_refuses_gives_the_lease_back(fleet):
    fleet.agent('mdproto task ask T1 "which colour?"')
    fleet.share(task("T1"), guarded=True)
    for login, roles in {"a": "Claude1", "b": "*"}.items():
        fleet.bare.git("config", f"mdproto.{login}.roles", roles)
    limited = fleet.machine("a").serve()
    limited.expect("the login a may not push")
    limited.until(lambda: not fleet.refs("refs/mdproto/leases"))

    assert fleet.runs("T1") == ["Claude1"]


def test_review_and_try_say_that_the_run_was_elsewhere(fleet):
    fleet.agent(WORK)
    fleet.share(task("T1"), accept="true")
    fleet.machine("a").work()
    fleet.pull()

    assert "Test:   no record on this machine" in fleet.mdproto("task", "review", "T1").stdout
    assert "on origin/mdproto/T1" in fleet.mdproto("task", "try", "T1", code=2).stderr


def test_wait_sees_work_and_stops_that_were_pushed(fleet):
    fleet.share(task("T1", "草稿"))
    agent = fleet.machine("a")
    fleet.server.faults["a"] = CUT
    waiting = agent.start("wait", "--as", "Claude1", *ON_REMOTE)
    waiting.expect("cannot be reached")
    fleet.mdproto("task", "dispatch", "T1", *ON_REMOTE)
    del fleet.server.faults["a"]
    assert (waiting.wait(), "work: T1" in waiting.output, agent.state("T1")) == (0, True, "ready")

    agent.write("work.txt", "not for pushing yet\n")
    agent.commit("Private", role="Claude1")
    fleet.mdproto("stop", "Claude1", "enough", *ON_REMOTE)
    assert "STOP_NOW: enough" in agent.mdproto("wait", "--as", "Claude1", *ON_REMOTE).stdout
    assert "Private" not in fleet.subjects()


def test_archive_and_handover_go_through_the_remote(fleet):
    fleet.share(task("T1", "草稿"), task("T2", "草稿"))
    other = fleet.machine("a")
    fleet.mdproto("task", "cancel", "T1", "--reason", "no", *ON_REMOTE)
    other.mdproto("archive", "--as", "PM", *ON_REMOTE)
    other.mdproto("task", "add", "Later", "--owner", "Codex", "--as", "PM", *ON_REMOTE)
    other.mdproto("handover", "--as", "PM", *ON_REMOTE)
    fleet.mdproto("handover", *ON_REMOTE)

    assert "T1" not in fleet.bare.git("show", f"main:{BOARD}")
    assert "T3 Later" in fleet.bare.git("show", f"main:{HANDOVER}")
