"""The board in one repository, and the code in another."""

import pytest

from mdproto.git.repository import Repository
from mdproto.project.project import Project
from mdproto.project.submissions import submission
from mdproto.project.submissions.outcomes import Outcomes
from mdproto.supervisor.board.checkout import Checkout
from mdproto.supervisor.loop import Supervisor
from mdproto.supervisor.policy.world import Options
from mdproto.supervisor.records.journal import Journal
from tests.supervisor.team import kinds
from tests.support import Repo, task


@pytest.mark.parametrize("checked_out", ["main", "elsewhere"])
def test_a_submission_lands_in_the_codes_repository_and_the_boards_is_untouched(team, checked_out):
    code = Repo(team.root.parent / "code", team.env)
    team.git("init", "-q", code.root)
    code.write("a.txt", "one\n")
    base = code.commit("Start")
    code.git("switch", "-qc", "mdproto/T1")
    code.write("b.txt", "work\n")
    submitted = code.commit("Work")
    code.git("switch", "-q", "main")
    code.write("a.txt", "two\n")
    tip = code.commit("Move on")
    code.git("switch", "-qC", checked_out)
    team.plan(task("T1", "通过", "Claude1", "- 提交:", "    作者: Claude1", f"    commit: {submitted[:12]}"))

    def boards_repository():
        return team.git("for-each-ref"), team.git("status", "--porcelain"), team.git("count-objects")

    before, project = boards_repository(), Project(Repository.find(team.root), Repository.find(code.root))
    checkout, journal, said = Checkout(project), Journal(project), []
    approved = checkout.files.board["T1"]
    work = submission.last_of(project, checkout.files, approved)
    assert (work.base, work.commit, work.target, work.paths) == (base, submitted, "refs/heads/main", ("b.txt",))

    journal.listeners.append(said.append)
    assert Supervisor(checkout, journal, Options(until_idle=True)).run() == 0

    landing = code.git("rev-parse", "main")
    assert [event["commit"] for event in kinds(said, "landed")] == [landing]
    assert [event["ok"] for event in kinds(said, "audit")] == [True]
    assert (code.git("rev-parse", "main^"), code.git("show", "main:b.txt")) == (tip, "work")
    assert (code.git("status", "--porcelain"), (code.root / "b.txt").exists()) == ("", checked_out == "main")
    assert code.git("branch", "--list", "mdproto/*") == ""
    outcome = Outcomes(project, checkout.files).of_tasks([approved])["T1"]
    assert (outcome.kind, outcome.commit) == ("landed", landing)
    assert boards_repository() == before
