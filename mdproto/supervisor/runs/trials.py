"""Making the commit that a trial tests."""

from __future__ import annotations

from dataclasses import replace

from mdproto.git.remote import TryAgain
from mdproto.supervisor.board.checkout import Checkout
from mdproto.supervisor.landing import health, restack
from mdproto.supervisor.landing.lander import CannotLand
from mdproto.supervisor.landing.stacker import Stacker
from mdproto.supervisor.policy.actions import Start
from mdproto.supervisor.policy.state import Trial
from mdproto.supervisor.records.journal import Journal
from mdproto.supervisor.worktrees.commands import trial_command
from mdproto.wording import landing as words


def commit_to_test(checkout: Checkout, journal: Journal, stacker: Stacker, start: Start) -> str | Trial:
    """The commit, or the result if that needs no run: a conflict, or a pass with nothing to test."""
    trial, traits = Trial(start.kind, start.code, start.changes), start.traits
    try:
        target = stacker.work(start.changes[-1]).target
        tip = checkout.code.commit_of(target)
        if not tip or health.code_at(checkout, target, tip) != start.code:
            raise TryAgain(words.PLAN_IS_OLD(what=target))
        if traits.restacks:
            commit = stacker.restacked(start.changes, tip)
        elif traits.tests_landing:
            commit = stacker.commit(stacker.replayed(start.changes, tip, to_land=True), tip)
        else:
            commit = stacker.commit(stacker.tree(start.changes, tip), tip)
    except CannotLand as cannot:
        return replace(trial, conflict=cannot.task, why=cannot.message)
    changes_nothing = traits.tests_landing and not checkout.code.paths_between(tip, commit)
    if trial_command(checkout, traits, start.role, start.changes) and not changes_nothing:
        return commit
    if traits.restacks:
        restack.passed(checkout, journal, start.changes, commit)
    return replace(trial, passed=True)
