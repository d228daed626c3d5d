"""What goes wrong in a long night. `make soak` has it all at once."""

import shutil
import subprocess
import time

import pytest

from mdproto.project.project import Project
from mdproto.supervisor.board.checkout import Checkout
from mdproto.supervisor.board.saves import SaveCommitter
from mdproto.supervisor.records.journal import Journal
from tests.supervisor.team import SUBMIT, WORK, Team, kinds
from tests.support import BIN, BOARD, DATA, Repo, task, until


def test_a_save_settles_from_when_it_was_made_not_from_when_a_busy_supervisor_noticed_it(team):
    team.plan(task("T1", "草稿"), settle=0.1)
    checkout = Checkout(Project.at(team.root))
    team.edit("草稿", "待领取")
    time.sleep(0.15)

    checkout.look()
    SaveCommitter(checkout, Journal(checkout.project)).settle()

    assert team.state("T1", "HEAD") == "ready"


def test_a_save_made_while_the_last_one_is_being_mended_is_not_committed_unmended(team):
    team.plan(task("T1"), task("T2", "草稿"))
    checkout, buffer = Checkout(Project.at(team.root)), team.read()
    team.mdproto("task", "claim", "T1", "--as", "Claude1")
    team.write(BOARD, buffer + "- first thought\n")
    journal, events = Journal(checkout.project), []
    journal.listeners += [events.append, lambda _: team.write(BOARD, buffer + "- first thought\n- second thought\n")]

    saves = SaveCommitter(checkout, journal)
    until(lambda: checkout.look() or saves.settle() or events)

    assert [event["event"] for event in events] == ["stale-save"]


def test_a_worktree_deleted_in_the_middle_of_a_run_comes_back_with_the_earlier_work(team):
    first = "echo 1 > committed.txt; git add -A; git commit -qm one; echo 2 > loose.txt"
    second = 'echo 3 > later.txt; git add later.txt; git commit -qm three; touch "$OUT/working"; await go'
    team.agent(f"case $RUN in 1) {first};; 2) {second}; {WORK};; *) {SUBMIT};; esac")
    team.plan(task("T1"))
    supervisor = team.background()
    supervisor.until((team.out / "working").exists)

    shutil.rmtree(team.worktree("T1"))
    team.go("go")

    supervisor.until(lambda: team.state("T1", "HEAD") == "submitted")
    kept = team.git("ls-tree", "--name-only", "mdproto/T1").split()
    assert {"committed.txt", "loose.txt", "later.txt"} <= set(kept)


@pytest.fixture
def small_disk(folder):
    """A team whose project and worktrees are on a file system of 8 MB."""
    disk = folder.root
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", disk], capture_output=True).returncode:
        pytest.skip("needs the right to mount a tmpfs")
    team = Team(Repo(disk / "project", folder.env | {"XDG_STATE_HOME": str(disk / "state")}))
    try:
        shutil.copytree(DATA / "project", team.root)
        team.git("init", "-q")
        team.git("config", "mdproto.role", "PM")
        yield team
    finally:
        for background in team.started:
            background.interrupt()
        subprocess.run(["umount", "--lazy", disk], check=True)


def test_a_full_disk_loses_nothing_blocks_nothing_and_the_work_goes_on_once_there_is_room(small_disk):
    team, filler = small_disk, small_disk.root.parent / "filler"
    team.agent(f'[ $MDPROTO_TASK = T1 ] && {{ echo 1 > loose.txt; touch "$OUT/working"; await go; }}; {WORK}')
    team.plan(task("T1"), task("T2"), failure_limit=1)
    supervisor = team.background()
    supervisor.until((team.out / "working").exists)
    with pytest.raises(OSError, match="No space"):
        filler.write_bytes(bytes(8 * 1024 * 1024))

    team.go("go")
    supervisor.until(lambda: any("space" in e["message"] and e["needs_pm"] for e in supervisor.events()))
    filler.unlink()

    supervisor.until(lambda: {team.state(key, "HEAD") for key in ("T1", "T2")} <= {"submitted", "blocked"})
    assert not supervisor.events("blocked")
    assert team.git("show", "mdproto/T1:loose.txt") == "1"
    team.git("fsck", "--no-dangling")


def test_a_draft_that_a_killed_supervisor_left_in_a_worktree_is_not_blamed_on_the_agent(team):
    team.agent(f"[ $RUN = 1 ] && {{ mdproto task ask T1 why; exit; }}; {WORK}")
    team.plan(task("T1"))
    team.supervise()
    (team.worktree("T1") / "协作" / ".任务板.md.d48299e1.tmp").write_text("half")
    team.mdproto("task", "unblock", "T1", "--to", "ready")

    assert [event["event"] for event in kinds(team.supervise(), "refused", "submitted")] == ["submitted"]


def test_a_keeper_that_never_got_its_job_has_not_begun(folder):
    folder.run(BIN / "python", "-m", "mdproto.supervisor.keeper", code=1)

    assert not (folder.root / "keeper.pid").exists()
