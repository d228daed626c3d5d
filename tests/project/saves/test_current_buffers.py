"""An edit of a board that was just read is neither held nor mended, whatever came before it."""

import os
import random
import re
from contextlib import suppress

import pytest

from mdproto.errors import Problem
from mdproto.project.check.held_saves import pending_conflicts
from mdproto.protocol.board import Board
from tests.project.saves.test_stale import prepared
from tests.support import task

SEEDS = int(os.environ.get("PYTEST_STALE_SEEDS", "1"))


def words(dice):
    return " ".join("".join(dice.choices("abcdefghijklmnopqrstuvwxyz", k=6)) for _ in range(3))


def edit(dice, text):
    """Anything but taking back what came from elsewhere, which is just what an old buffer would save."""
    board = Board(text)
    chosen = board[dice.choice([*board.spans, *list(board.spans)[-1:] * 4])]
    new = chosen.text
    edits = [
        (r"(?<= · ).*", words(dice)),
        (r"(?m)^> .*", f"> {words(dice)}"),
        (r"(?m)^> .*\n", ""),
        (r"(?m)^- pm .*\n", ""),
        (r"(?m)^- 文件: .*\n", ""),
        (r"(?m)^- 备注: .*", r"\g<0>, seen"),
        (r"(?m)^- 负责: .*\n", rf"\g<0>- pm {words(dice)}\n- pm {words(dice)}\n"),
        ("状态: 草稿", "状态: 待领取"),
        ("状态: 进行中", "状态: 阻塞"),
    ]
    for pattern, replacement in dice.sample(edits, dice.randint(1, 5)):
        new = re.sub(pattern, replacement, new)
    return text[: chosen.start] + new + text[chosen.end :]


@pytest.mark.parametrize("commits", [True, False])
@pytest.mark.parametrize("seed", range(SEEDS))
def test_any_edit_of_a_fresh_buffer_stands(repo, seed, commits):
    pm, dice = prepared(repo, commits=commits), random.Random(seed)
    steps = {
        "add": lambda _: pm.pm.add(words(dice), "Codex", ["src/**"], description=f"{words(dice)}\n{words(dice)}"),
        "dispatch": pm.pm.dispatch,
        "claim": pm.codex.claim,
        "note": lambda key: pm.codex.note(words(dice), key),
        "block": lambda key: pm.pm.block(key, words(dice)),
    }
    story = []
    for _ in range(12):
        buffer = repo.read()
        for step in dice.sample(list(steps), dice.randint(1, 2)):
            with suppress(Problem):  # not a move that this task has
                steps[step](key := dice.choice(list(Board(repo.read()).spans)[-2:]))
                story.append(f"{step} {key}")
        if dice.random() < 0.25:
            story.append("stale save")
            pm.save(buffer.replace("- 负责: Claude1\n", f"- 负责: Claude1\n- pm {words(dice)}\n"))
        typed = edit(dice, repo.read())
        assert pm.save(typed) == [], story
        assert (repo.read(), pending_conflicts(pm.project, pm.project.working())) == (typed, []), story
        if not commits and dice.random() < 0.5:
            repo.commit()


def test_a_task_from_a_verb_can_be_given_another_title_and_description(repo):
    pm = prepared(repo, commits=True)
    pm.pm.add("Login", "Codex", description="A form")
    assert pm.save(repo.read().replace("Login", "Checkout").replace("A form", "Pay by card")) == []
    assert (pm.saves.findings, repo.git("status", "--porcelain")) == ([], "")


@pytest.mark.parametrize("sign", ["it keeps no line", "it lacks a note too"])
def test_another_task_under_that_id_in_an_old_buffer_is_still_a_conflict(repo, sign):
    pm = prepared(repo, commits=True)
    opened = repo.read()
    if sign == "it lacks a note too":
        pm.claude.note("found a bug", "T1")
    pm.pm.add("Login", "Codex", description="A form")
    mine = task("T4", "待领取", "Claude1" if sign == "it keeps no line" else "Codex")
    assert pm.save(opened + mine)[0].conflict_tasks == {"T4"}
