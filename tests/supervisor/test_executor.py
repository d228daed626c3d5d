"""Actions that were decided on a board which has changed since."""

import pytest

from mdproto.project.project import Project
from mdproto.supervisor.board.checkout import Checkout
from mdproto.supervisor.executor import Executor
from mdproto.supervisor.mode import local
from mdproto.supervisor.policy.actions import Block, Land, Retire, Start, WriteOutcomes
from mdproto.supervisor.policy.events import Deferred
from mdproto.supervisor.records.journal import Journal
from mdproto.wording.message import text
from tests.supervisor.team import WORK
from tests.support import task


@pytest.fixture
def executor(team):
    """T1 was on the board, and has been removed."""
    team.agent(WORK)
    team.plan(task("T1", "进行中"), task("T2", "进行中"))
    team.plan(task("T2", "进行中"))
    checkout = Checkout(Project.at(team.root))
    return Executor(checkout, Journal(checkout.project), local(checkout), lambda: None)


def test_no_action_for_a_task_that_has_left_the_board_raises_or_starts_a_run(team, executor):
    head = team.git("rev-parse", "HEAD")
    needing_the_task = (
        Block("T1", text("no progress")),
        Start("work", "Claude1", ("T1",)),
        Start("test", "Claude1", ("T1",), ("a-run",)),
        Start("review", "PM", ("T1",)),
        Start("review", "PM", ("T2", "T1")),
    )
    for action in needing_the_task:
        assert list(executor.execute(action)) == [Deferred("T1", "it has left the board")]
    assert list(executor.execute(WriteOutcomes(("T1",)))) == []
    assert list(executor.execute(Retire("T1"))) == []
    assert [type(event) for event in executor.execute(Land("T9"))] == [Deferred]
    assert (executor.runs, team.git("rev-parse", "HEAD")) == ({}, head)
