"""A supervised checkout that has left the board's branch, with a remote."""

from tests.support import CARDS, task

ON_REMOTE = ("--remote", "origin")


def test_a_signal_is_pushed_to_the_boards_branch_and_other_verbs_refuse(fleet):
    fleet.share(task("T1", "草稿"))
    machine = fleet.machine("a")
    machine.git("switch", "-qc", "side")
    assert "is on main" in machine.mdproto("supervise", "--until-idle", *ON_REMOTE, code=2).stderr
    machine.git("switch", "-q", "main")
    machine.work()
    machine.git("switch", "-q", "side")
    fleet.push("Meanwhile")

    assert "git switch main" in machine.mdproto("task", "dispatch", "T1", "--as", "PM", *ON_REMOTE, code=1).stderr
    machine.mdproto("stop", "Codex", "the spec is changing", "--as", "PM", *ON_REMOTE)

    assert "the spec is changing" in fleet.bare.git("show", f"main:{CARDS['Codex']}")
    assert machine.git("rev-parse", "main") == fleet.bare.git("rev-parse", "main")
    assert (fleet.refs("refs/heads"), machine.git("status", "--porcelain")) == (["refs/heads/main"], "")
    assert any("git switch main" in event["message"] for event in machine.work(code=1))
