"""The verbs that the page can ask for, and which of them a task offers."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from typing import Any

from pydantic import ConfigDict, ValidationError, validate_call

from mdproto.errors import Problem
from mdproto.project.verbs.operations import Verbs
from mdproto.project.verbs.transaction import Done, readable_files
from mdproto.protocol.signals import ProjectStatus
from mdproto.protocol.states import BLOCKED, DONE, IN_PROGRESS, SUBMITTED, Party, State, steps
from mdproto.protocol.task import Task
from mdproto.protocol.verbs import find, required
from mdproto.protocol.vocabulary import REASON_WORDS, word
from mdproto.supervisor.landing import cautions

_VERB_INTO = {
    State.READY: "dispatch",
    IN_PROGRESS: "claim",
    SUBMITTED: "submit",
    State.APPROVED: "approve",
    State.REJECTED: "reject",
    DONE: "close",
    BLOCKED: "block",
}

# Each takes the request's fields as its arguments, and its signature is what they are checked against.
ACTIONS: dict[str, Callable[..., Done]] = {}


def _action(function: Callable[..., Done]) -> None:
    ACTIONS[function.__name__] = validate_call(config=ConfigDict(arbitrary_types_allowed=True))(function)


@_action
def add(
    verbs: Verbs,
    /,
    title: str,
    owner: str,
    files: tuple[str, ...] = (),
    after: tuple[str, ...] = (),
    priority: str = "",
    accept: str = "",
    description: str = "",
) -> Done:
    return verbs.add(title, owner, files, after, priority=priority, accept=accept, description=description)


@_action
def dispatch(verbs: Verbs, /, id: str) -> Done:
    return verbs.dispatch(id)


@_action
def claim(verbs: Verbs, /, id: str) -> Done:
    return verbs.claim(id)


@_action
def submit(verbs: Verbs, /, id: str, test: str, commit: str = "") -> Done:
    return verbs.submit(id, test, commit)


@_action
def approve(verbs: Verbs, /, id: str, seen: str = "") -> Done:
    return cautions.with_verdict(verbs.project, id, lambda: verbs.approve(id, seen))


@_action
def reject(verbs: Verbs, /, id: str, reason: str, seen: str = "") -> Done:
    return verbs.reject(id, reason, seen)


@_action
def close(verbs: Verbs, /, id: str, seen: str = "") -> Done:
    return cautions.with_verdict(verbs.project, id, lambda: verbs.close(id, seen))


@_action
def block(verbs: Verbs, /, id: str, reason: str) -> Done:
    return verbs.block(id, reason)


@_action
def unblock(verbs: Verbs, /, id: str, to: State | None = None, answer: str = "") -> Done:
    return verbs.unblock(id, to, answer)


@_action
def cancel(verbs: Verbs, /, id: str, reason: str) -> Done:
    return verbs.cancel(id, reason)


@_action
def assign(verbs: Verbs, /, id: str, owner: str) -> Done:
    return verbs.assign(id, owner)


@_action
def note(verbs: Verbs, /, id: str, text: str) -> Done:
    return verbs.note(text, required(id, "the id"))


@_action
def ask(verbs: Verbs, /, id: str, text: str) -> Done:
    return verbs.ask(id, text)


@_action
def answer(verbs: Verbs, /, id: str, text: str) -> Done:
    """A question blocks its task only under a supervisor. Without one, the answer is a note."""
    required(text, "the answer")
    task = find(readable_files(verbs.project), id)
    if task.state is BLOCKED:
        return verbs.unblock(id, None, text)
    return verbs.note(f"{word(REASON_WORDS, 'answer', task.lang)}: {text}", id)


@_action
def stop(verbs: Verbs, /, role: str, reason: str) -> Done:
    return verbs.stop(role, reason)


@_action
def pause(verbs: Verbs, /) -> Done:
    return verbs.set_project_status(ProjectStatus.PAUSED)


@_action
def resume(verbs: Verbs, /, role: str | None = None) -> Done:
    return verbs.resume(role)


def perform(verbs: Verbs, name: str, fields: Mapping[str, Any]) -> Done:
    try:
        return ACTIONS[name](verbs, **fields)
    except ValidationError as invalid:
        error = invalid.errors()[0]
        raise Problem(f"`{error['loc'][0]}`: {error['msg']}", "docs/web.md lists each verb's fields.") from None


def offered(task: Task, parties: Collection[Party]) -> dict[str, Any]:
    """`moves`: the verb that leads to each state within reach. `verbs`: every verb worth a button."""
    targets = steps(task.state, parties) if task.state else ()
    if task.state is BLOCKED:
        moves = {to: "cancel" if to is DONE else "unblock" for to in targets if to is not SUBMITTED or task.submissions}
    else:
        moves = {to: _VERB_INTO[to] for to in targets}
    by_pm, owns = Party.PM in parties, Party.OWNER in parties
    more = {
        "answer": by_pm and task.question,
        "ask": owns and task.state is IN_PROGRESS,
        "note": parties,
        "assign": by_pm and task.state is not DONE,
        "cancel": by_pm and task.state is not DONE,
    }
    return {"moves": moves, "verbs": list(dict.fromkeys([*moves.values(), *(v for v, on in more.items() if on)]))}
