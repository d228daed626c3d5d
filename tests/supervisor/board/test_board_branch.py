"""Once a project has been supervised, its board stays on its branch, wherever HEAD goes."""

import pytest

from mdproto.errors import Busy
from mdproto.project import board_branch
from mdproto.project.actor import THE_PM
from mdproto.project.project import Project
from mdproto.project.verbs.operations import Verbs
from mdproto.protocol import verbs
from mdproto.protocol.signals import ProjectStatus
from mdproto.protocol.states import DRAFT, READY
from mdproto.supervisor.board.checkout import Checkout
from tests.supervisor.team import HANG, WORK, is_alive, kinds
from tests.support import BOARD, CARDS, task

MAIN = "refs/heads/main"


@pytest.fixture
def supervised(repo):
    board_branch.record(Project.at(repo.root).repo, MAIN)
    return repo


def on_main(repo):
    return Project.at(repo.root).committed(MAIN)


def stop_by_hand(repo, role, reason):
    repo.write(CARDS[role], verbs.set_stop(Project.at(repo.root).working(), role, reason).after.files[CARDS[role]])


def test_a_supervisor_started_on_a_side_branch_holds_and_one_in_a_side_worktree_works(team):
    team.agent(WORK)
    team.plan(task("T1"))
    team.git("switch", "-qc", "tried")
    team.mdproto("supervise", "--dry-run")
    team.git("switch", "-q", "main")
    team.supervise()
    team.mdproto("task", "approve", "T1")

    team.git("switch", "-qc", "spike")
    tips = team.git("rev-parse", "main", "spike")
    assert "git switch main" in kinds(team.supervise(), "holding")[0]["message"]
    assert team.git("rev-parse", "main", "spike") == tips

    team.git("switch", "-q", "main")
    team.git("worktree", "add", "-q", "../side", "spike")
    team.supervise(cwd=team.root.parent / "side")
    assert (team.root / "T1.txt").exists()


def test_a_running_supervisor_obeys_the_boards_signals_and_not_a_side_branchs(team):
    team.agent(HANG)
    team.plan(task("T1"), stop_grace=0)
    team.mdproto("done")
    team.git("branch", "old")
    team.mdproto("resume")
    supervisor = team.background()
    pid = supervisor.until(lambda: team.pid("T1"))

    team.git("switch", "-q", "old")
    supervisor.until(lambda: supervisor.events("holding"))
    team.mdproto("stop", "Claude1", "the spec is changing")
    supervisor.until(lambda: not is_alive(pid))

    assert ["spec is changing" in event["message"] for event in supervisor.events("leaving")] == [True]
    assert supervisor.process.poll() is None
    assert team.git("status", "--porcelain") == ""


def test_a_branch_with_no_board_reads_the_board_and_refuses_to_write(supervised):
    repo = supervised
    repo.git("switch", "-q", "--orphan", "pages")

    listed = repo.mdproto("task", "list")
    assert "T113" in listed.stdout
    assert "as committed" in listed.stderr
    for command in (["status"], ["log"], ["graph"], ["task", "show", "T112"], ["wait", "--as", "Codex"]):
        assert repo.mdproto(*command).stdout
    assert "git switch main" in repo.mdproto("task", "dispatch", "T113", code=1).stderr
    assert "git switch main" in repo.mdproto("check", code=2).stderr
    assert repo.state("T113", "main") is DRAFT


def test_a_verb_in_a_side_worktree_reaches_the_board_with_that_worktrees_role(supervised):
    repo, side = supervised, supervised.root.parent / "side"
    repo.git("worktree", "add", "-q", "-b", "side", side)
    repo.git("config", "extensions.worktreeConfig", "true")
    repo.git("config", "--worktree", "mdproto.role", "Codex", cwd=side)

    repo.mdproto("task", "claim", "T111", cwd=side)

    assert repo.state("T111") == repo.state("T111", "main") != repo.state("T111", "side")
    assert Project.of_caller(side).caller.root == side


def test_a_project_that_stays_open_follows_a_switch(supervised):
    repo = supervised
    project = Project(Project.of_caller(repo.root).repo)  # as the page makes one
    repo.git("switch", "-q", "--detach")
    head = repo.git("rev-parse", "HEAD")

    with pytest.raises(Busy, match="HEAD is not on main"):
        Verbs(project, THE_PM).dispatch("T113")
    Verbs(project, THE_PM).set_project_status(ProjectStatus.PAUSED)
    assert project.working().project_status is on_main(repo).project_status is ProjectStatus.PAUSED
    assert (repo.git("rev-parse", "HEAD"), repo.git("status", "--porcelain")) == (head, "")

    repo.git("switch", "-q", "main")
    Verbs(project, THE_PM).dispatch("T113")
    assert repo.state("T113", "main") is READY


def test_wait_hears_a_stop_that_was_sent_after_a_switch(supervised):
    repo = supervised
    waiting = repo.start("wait", "--as", "Claude2")
    repo.git("switch", "-q", "--orphan", "pages")
    repo.mdproto("stop", "Claude2", "go home")
    assert (waiting.wait(), "go home" in waiting.output) == (0, True)


def test_a_signal_is_judged_and_reaches_the_board_during_a_rebase(supervised):
    repo = supervised
    repo.git("switch", "-qc", "side")
    repo.write("a.txt", "a")
    repo.commit()
    repo.git("rebase", "--exec", "false", "main", code=1)

    repo.mdproto("stop", "Codex", "not mine to say", "--as", "Claude1", code=1)
    repo.mdproto("stop", "Codex", "wait")

    assert on_main(repo).card("Codex").stop_now == "wait"
    repo.git("rebase", "--continue")
    repo.mdproto("check", "--range", "side~..main")


def test_a_signal_saved_by_hand_on_a_side_branch_acts_and_resume_names_it(supervised):
    repo = supervised
    repo.git("switch", "-qc", "side")
    stop_by_hand(repo, "Claude1", "old")
    repo.commit()
    repo.write(CARDS["Claude1"], repo.read(CARDS["Claude1"]) + "\nA note.\n")
    checkout = Checkout(Project.at(repo.root))

    stop_by_hand(repo, "Codex", "now")
    checkout.look()

    assert [checkout.signals.stop_now(checkout.files.card(role)) for role in ("Claude1", "Codex")] == [None, "now"]
    assert CARDS["Codex"] in repo.mdproto("resume", "Codex").stdout


def test_in_the_middle_of_a_rename_the_board_is_held_and_not_emptied(supervised):
    repo = supervised
    checkout, head = Checkout(Project.of_caller(repo.root)), repo.git("rev-parse", "HEAD")
    repo.git("update-ref", "-d", MAIN)
    checkout.look()
    assert (bool(checkout.hold), checkout.files.has_board) == (True, True)
    repo.git("update-ref", "refs/heads/trunk", head)
    repo.git("symbolic-ref", "HEAD", "refs/heads/trunk")
    repo.git("config", "--rename-section", "branch.main", "branch.trunk")
    checkout.look()
    assert (checkout.branch, checkout.hold, checkout.files.has_board) == ("refs/heads/trunk", "", True)


def test_the_record_follows_a_rename_a_choice_and_a_deletion(supervised):
    repo = supervised
    project = Project.of_caller(repo.root)
    checkout = Checkout(project)
    repo.git("branch", "-m", "v1.trunk")
    repo.git("branch", "-c", "v1.trunk", "a-copy")
    checkout.look()
    assert (checkout.branch, checkout.hold, BOARD in checkout.files.files) == ("refs/heads/v1.trunk", "", True)

    repo.git("switch", "-qc", "side")
    repo.git("config", "mdproto.branch", "side")
    assert project.board_branch == "refs/heads/side"
    repo.git("config", "mdproto.branch", "no-such-branch")
    assert project.board_branch == "refs/heads/v1.trunk"

    repo.git("branch", "-D", "v1.trunk", "a-copy")
    assert (project.board_branch, project.away_from) == ("refs/heads/side", None)
