"""Telling the PM what a run did to the stash, the branches and the worktrees that it shares with them.

The PM works there too, so a change is the run's only if it holds the run's commits, or git recorded the run's call.
"""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from mdproto.git import commands, own_stash, worktrees
from mdproto.git.commands import Command
from mdproto.git.limits import short
from mdproto.git.repository import Repository
from mdproto.git.wrapper import RunScope
from mdproto.project import storage, trailers
from mdproto.protocol.text import one_line
from mdproto.supervisor.records.journal import Journal
from mdproto.supervisor.records.run_records import Manifest
from mdproto.supervisor.worktrees.worktree import Worktree
from mdproto.wording import worktrees as words

WRAPPER = "bin"  # in a run's folder
_BEFORE = "shared-before.json"
_OF_A_TASK = re.compile(r"refs/(heads|remotes/[^/]+)/mdproto/|refs/remotes/.*/HEAD$")
# The reflog's words for a commit that was made here, and not just checked out.
_MADE_HERE = re.compile(
    r"(commit|cherry-pick|revert|am)\b(?!: fast-forward)"
    r"|[^:]*\((pick|reword|edit|squash|fixup|continue)\)|.*: Merge made"
)
_WATCHED = commands.CHANGE_FILES | commands.MOVE_HEAD | commands.SWITCH | commands.CHANGE_REFS | {"stash"}
_WATCHED -= {"checkout-index", "read-tree", "update-index"}  # mdproto uses these on indexes of its own
_MOST_TOLD = 10


def note_what_is_shared(repo: Repository, folder: Path) -> None:
    record = {"refs": _refs(repo), "stash": _stash(repo), "worktrees": list(map(str, worktrees.checkouts(repo.root)))}
    storage.write_record(folder / _BEFORE, record)


def _refs(repo: Repository) -> dict[str, str]:
    return repo.refs("refs/heads", "refs/tags", "refs/remotes")


def _stash(repo: Repository) -> list[tuple[str, str]]:
    return own_stash.parse(repo.text(*own_stash.LISTING, own_stash.SHARED, "--"))


def own_commits(worktree: Worktree) -> set[str]:
    """The commits that were made in this worktree, by its runs or by the supervisor."""
    shape = f"--format=%H%x01%gs%x01%(trailers:key={trailers.SUPERVISOR},valueonly)"
    listing = ("log", "-z", "--walk-reflogs", "--no-show-signature", "--ignore-missing", shape)
    found = set()
    for repo, ref in [(worktree.home.code, worktree.branch), *([(worktree.repo, "HEAD")] if worktree.exists() else [])]:
        for row in repo.items(*listing, ref, "--"):
            commit, how, *_, trailer = row.split("\x01")
            if _MADE_HERE.match(how) or (how.startswith("mdproto") and trailer.strip() == "refresh"):
                found.add(commit)
    return found


def holds_any(repo: Repository, commits: set[str], old: str, new: str) -> bool:
    return old != new and not commits.isdisjoint(repo.text("rev-list", "--ignore-missing", new, f"^{old}").split())


@dataclass
class _Call:
    command: Command
    worktree: str = ""
    code: int | None = None
    has_children: bool = False

    def __str__(self) -> str:
        return one_line(shlex.join(["git", self.command.name, *self.command.args]), 200)


def _calls(scope: RunScope, checkouts: set[str]) -> list[_Call]:
    """The run's git calls that bypassed the wrapper, in this repository, and may have changed something."""
    calls: dict[str, _Call] = {}
    for event in scope.trace():
        kind, process = event.get("event"), event.get("sid", "")
        if kind == "start" and (command := Command(event["argv"][1:])).name in _WATCHED:
            calls[process] = _Call(command)
        elif call := calls.get(process):
            if kind == "def_repo":
                call.worktree = call.worktree or event["worktree"]
            elif kind == "child_start":
                call.has_children = True
            elif kind == "exit":
                call.code = event["code"]
                if call.worktree not in checkouts or call.code not in (0, 1):
                    del calls[process]
    return [call for call in calls.values() if call.worktree in checkouts]


def report(journal: Journal, worktree: Worktree, manifest: Manifest, folder: Path, land_on: str) -> None:
    """Tell the PM what the run changed. For a run that an earlier release started, only `land_on` is checked."""
    repo, subject = worktree.home.code, ", ".join(manifest.tasks) or manifest.kind
    record = storage.read_record(folder / _BEFORE)
    scope = RunScope.read(folder / WRAPPER) if record else None
    before: dict[str, str] = (
        record["refs"] if record else {land_on: manifest.commit} if manifest.traits.writes_code else {}
    )
    now, told = _refs(repo), []
    owned = scope.owned() | {worktree.branch} if scope else set()
    moved = [ref for ref, old in before.items() if now.get(ref) != old and ref not in owned]
    commits = own_commits(worktree) if any(ref in now and not _OF_A_TASK.match(ref) for ref in moved) else set()
    for ref in [ref for ref in moved if commits and ref in now and not _OF_A_TASK.match(ref)]:
        if holds_any(repo, commits, before[ref], now[ref]):
            moved.remove(ref)
            told.append(("unapproved", words.UNAPPROVED(name=short(ref), old=before[ref][:12])))
            if ref == land_on and manifest.traits.writes_code:
                manifest.result.block = told[-1][1]
    if record and scope:
        places = set(record["worktrees"])
        calls = _calls(scope, places)
        named = _named_by(calls, now)
        scope.claim(ref for ref in named if ref not in before and not _OF_A_TASK.match(ref))
        found = [*_moves([ref for ref in moved if ref in named], before, now)]
        found += _in_worktrees(calls, places - owned - {scope.worktree})
        found += _put_back(repo, calls, record["stash"], short(worktree.branch))
        told += [("overstepped", text) for text in found]
        _tell_of_refusals(journal, scope.refusals(), subject, land_on, before.get(land_on, ""), manifest.id)
    for event, text in told[:_MOST_TOLD]:
        journal.say(event, words.ABOUT_A_TASK(task=subject, text=text), needs_pm=True, run=manifest.id)
    if scope:
        scope.forget_calls()
        storage.write_record(folder / _BEFORE, {"refs": {}, "stash": [], "worktrees": []})


def _tell_of_refusals(
    journal: Journal, refusals: dict[str, str], subject: str, land_on: str, old: str, run: str
) -> None:
    """Log the refused commands. They changed nothing, so the PM is not notified."""
    if land_on in refusals.values():
        journal.say("unapproved", words.KEPT_OFF(task=subject, name=short(land_on), old=old[:12]), run=run)
    if refusals:
        listed = ", ".join(f"`{one_line(command, 200)}`" for command in list(refusals)[:_MOST_TOLD])
        journal.say("git-refused", words.WAS_REFUSED(task=subject, commands=listed), run=run)


def _named_by(calls: list[_Call], refs: dict[str, str]) -> set[str]:
    named, branch = set(), ""
    for command in (call.command for call in calls if not call.code):
        named |= {branch if ref == "HEAD" else ref for ref in command.refs()}
        if command.name in commands.SWITCH and "--" not in command.args:
            branch = next(iter([*command.refs(), *(f"refs/heads/{word}" for word in command.words)]), "")
        elif command.name == "push":
            named |= {ref for ref in refs if ref.startswith("refs/remotes/") and not _OF_A_TASK.match(ref)}
    return named - {""}


def _moves(refs: list[str], before: dict[str, str], now: dict[str, str]) -> Iterator[str]:
    for ref in refs:
        name, old = short(ref), before[ref][:12]
        yield words.MOVED(name=name, old=old, new=now[ref][:12]) if ref in now else words.DELETED(name=name, old=old)


def _in_worktrees(calls: list[_Call], others: set[str]) -> Iterator[str]:
    for path in sorted(others):
        if call := next((call for call in calls if call.worktree == path and call.command.changes_files()), None):
            yield words.RAN_THERE(command=call, path=path)
        elif not Path(path).exists() and any(_removes(call.command, path) for call in calls if not call.code):
            yield words.WORKTREE_GONE(path=path)


def _removes(command: Command, path: str) -> bool:
    named = [Path(word).name for word in command.words[1:2]]
    return command.name == "worktree" and command.verb in ("remove", "move") and named == [Path(path).name]


def _put_back(repo: Repository, calls: list[_Call], before: list[list[str]], branch: str) -> Iterator[str]:
    """Restore the PM's stash entries, if the run took more from the shared stash than it put there."""
    own = re.compile(f"(WIP on|On) {re.escape(branch)}:")
    depth, taker = sum(bool(own.match(message)) for _, message in before), None
    for call in (call for call in calls if call.command.name == "stash" and not call.code):
        if call.command.verb in ("", "push", "save", "store"):
            if call.has_children or call.command.verb == "store":  # with nothing to save, it starts no other git
                depth += 1
        elif call.command.verb in ("pop", "drop", "branch", "clear"):
            numbers = re.findall(r"^(?:stash@\{)?(\d+)\}?$", "\n".join(call.command.words), re.M)
            if call.command.verb == "clear" or int(numbers[0] if numbers else 0) >= depth:
                taker = call
            else:
                depth -= 1
    if not taker:
        return
    left = {commit for commit, _ in _stash(repo)}
    lost = [(commit, message) for commit, message in before if commit not in left and not own.match(message)]
    for commit, message in reversed(lost):
        repo.call("stash", "store", "-q", "-m", message, commit)
    if lost:
        yield words.STASH_PUT_BACK(
            entries=", ".join(f"{commit[:12]} ({one_line(text, 80)})" for commit, text in lost[:5])
        )
    elif taker.command.verb != "clear":
        yield words.STASH_TAKEN(command=taker)
