"""The eight states, and who may move a task between them."""

from __future__ import annotations

from collections.abc import Collection
from enum import StrEnum


class State(StrEnum):
    DRAFT = "draft"
    READY = "ready"
    IN_PROGRESS = "in-progress"
    SUBMITTED = "submitted"
    APPROVED = "approved"
    REJECTED = "rejected"
    DONE = "done"
    BLOCKED = "blocked"


class Party(StrEnum):
    OWNER = "owner"
    PM = "pm"


DRAFT, READY, IN_PROGRESS, SUBMITTED, APPROVED, REJECTED, DONE, BLOCKED = State

# fmt: off
MOVES: dict[State, tuple[tuple[State, ...], tuple[State, ...]]] = {
    # from        the owner        the PM
    DRAFT:       ((),              (READY, BLOCKED)),
    READY:       ((IN_PROGRESS,),  (BLOCKED,)),
    IN_PROGRESS: ((SUBMITTED,),    (BLOCKED,)),
    SUBMITTED:   ((),              (APPROVED, REJECTED, BLOCKED)),
    APPROVED:    ((),              (DONE, BLOCKED)),
    REJECTED:    ((IN_PROGRESS,),  (BLOCKED,)),
    DONE:        ((),              (BLOCKED,)),
    BLOCKED:     ((),              (DRAFT, READY, REJECTED, DONE, SUBMITTED)),
}
# fmt: on

FIRST = (DRAFT, READY)
REMOVABLE = (DRAFT, DONE)
WORKABLE = (IN_PROGRESS, REJECTED, READY)  # in the order that an owner takes them
STARTABLE = (REJECTED, READY)  # where dependencies and a plan hold a task
UNDER_WAY = (IN_PROGRESS, SUBMITTED, REJECTED)
ACCEPTED = (APPROVED, DONE)
HANDED_IN = (SUBMITTED, *ACCEPTED)
PM_ONLY = frozenset(State) - {IN_PROGRESS, SUBMITTED}


def steps(state: State, parties: Collection[Party]) -> tuple[State, ...]:
    by_owner, by_pm = MOVES[state]
    return (by_owner if Party.OWNER in parties else ()) + (by_pm if Party.PM in parties else ())


def reachable(start: State, parties: Collection[Party], *, submits: bool, has_submission: bool) -> set[State]:
    """Where one change can take a task. `submits`: it brings a new submission block."""
    found: set[State] = set()
    frontier = [start]
    while frontier:
        here = frontier.pop()
        for there in steps(here, parties):
            if there is SUBMITTED and not (has_submission if here is BLOCKED else submits):
                continue
            if there not in found and there is not start:
                found.add(there)
                # A path may end at BLOCKED, but never pass through it.
                if there is not BLOCKED:
                    frontier.append(there)
    return found
