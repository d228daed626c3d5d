"""Random histories of an editor, agents and a watcher, in any order. Nobody's line may be lost or come back."""

import os
import random
import re

import pytest

from mdproto.errors import Busy
from tests.project.saves.test_stale import prepared
from tests.support import BOARD, board, task

SEEDS = int(os.environ.get("PYTEST_STALE_SEEDS", "1"))
TASKS = ("T1", "T2", "T3")


@pytest.mark.parametrize("commits", [True, False])
@pytest.mark.parametrize("seed", range(SEEDS))
def test_every_note_and_every_saved_line_survives(repo, seed, commits):
    pm, dice = prepared(repo, commits=commits), random.Random(seed)
    repo.write(BOARD, board(*map(task, TASKS), task("T4", "草稿"), task("T5", "草稿")) + "## End\n")
    repo.commit()
    buffer, notes, story = repo.read(), set(), []
    for number in range(30):
        story.append(step := dice.choice(["note", "note", "claim", "type", "type", "untype", "reload", "settle"]))
        target = dice.choice(TASKS)
        if step == "note":
            try:
                pm.claude.note(f"agent-{number}", target)
                notes.add(f"agent-{number}")
            except Busy:
                story.append("refused")  # the stale save, not yet mended, differs in this task
        elif step == "claim" and repo.state(target, "HEAD") == "ready":
            try:
                pm.claude.claim(target)
            except Busy:
                story.append("refused")
        elif step == "reload":
            buffer = repo.read()
        elif step == "settle":
            pm.settle()
        elif step != "claim":
            heading = dice.choice(["### T5", "## End"])
            typed = buffer.replace(f"\n{heading}", f"- pm-{number}\n\n{heading}")
            buffer = typed if step == "type" else re.sub(r"- pm-\d+\n", "", buffer, count=1)
            repo.write(BOARD, buffer)
    pm.settle()
    assert sorted(re.findall(r"agent-\d+", repo.read())) == sorted(notes), story
    assert re.findall(r"pm-\d+", repo.read()) == re.findall(r"pm-\d+", buffer), story
    assert [repo.state(t) for t in TASKS] == [repo.state(t, "HEAD") for t in TASKS], story
