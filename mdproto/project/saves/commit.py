"""Committing the legal parts of what the PM saved. The rest is reported, and left as typed."""

from __future__ import annotations

from typing import NamedTuple

from mdproto.project import storage, trailers
from mdproto.project.actor import THE_PM
from mdproto.project.check.held_saves import open_conflicts
from mdproto.project.check.judging import judge
from mdproto.project.project import Project
from mdproto.project.verbs.transaction import signed
from mdproto.project.write.half_written import stops_short
from mdproto.project.write.writer import Writer
from mdproto.protocol.findings import Finding, error, errors
from mdproto.protocol.merge import with_tasks_from
from mdproto.protocol.snapshot import Snapshot

SAVE = "save"  # the value of the supervisor's trailer
_ROUNDS = 10


class Saves(NamedTuple):
    commit: str | None
    findings: list[Finding]
    held_files: frozenset[str]


def commit_saves(writer: Writer, saved: Snapshot) -> Saves:
    """Commit the legal parts of `saved`. A file that has changed again since is left for the next call."""
    project, before = writer.project, writer.before
    changes = {
        path: text
        for path, text in _edits(before, saved).items()
        if is_protocol(before, saved, path) and storage.read_text(project.root / path) == text
    }
    if not changes:
        return Saves(None, [], frozenset())
    after, saves = legal_part(project, before, before.replace(changes).reusing(saved))
    if not (edits := _edits(before, after)):
        return saves
    after = before.replace(edits).reusing(after)
    message = signed(describe(before, after), after, THE_PM, extra=[(trailers.SUPERVISOR, SAVE)])
    return saves._replace(commit=writer.commit(after, message, files=False))


def _edits(before: Snapshot, after: Snapshot) -> dict[str, str | None]:
    changes = after.changes_from(before)
    return {path: text for path, text in changes.items() if not storage.same_text(text, before.files.get(path))}


def is_protocol(before: Snapshot, after: Snapshot, path: str) -> bool:
    layout = before.layout
    if path in (layout.board, layout.overview) or path.startswith(f"{layout.progress_dir}/"):
        return True
    return bool(before.card_at(path) or after.card_at(path))


def unfinished(before: Snapshot, saved: Snapshot) -> list[Finding]:
    """Errors for files that are gone or cut short, which usually means that an editor is still writing."""
    found = []
    for path in saved.changed_paths(before):
        old, new = before.files.get(path), saved.files.get(path)
        if old is None or not is_protocol(before, saved, path):
            continue
        if new is None:
            card = before.card_at(path)
            if not (card and saved.card(card.role)):  # unless it was renamed
                found.append(error("missing-file", path, 1))
        elif stops_short(old, new, board=path == before.layout.board):
            found.append(error("half-written", path, new.count("\n") + 1))
    return found


def legal_part(project: Project, before: Snapshot, saved: Snapshot) -> tuple[Snapshot, Saves]:
    """Hold back what has an error until the rest passes. Holding one task may break another that needs it."""
    board = before.layout.board
    findings = [*unfinished(before, saved), *open_conflicts(project, before, saved)]
    faults, after = list(findings), saved
    tasks: set[str] = set()
    files: set[str] = set()
    for _ in range(_ROUNDS):
        if faults:
            more_tasks, more_files = _at_fault(before, after, faults, tasks)
            tasks, files = tasks | more_tasks, files | more_files
            after = saved.replace({path: before.files.get(path) for path in files}).reusing(before)
            if tasks and board not in files:
                after = after.replace({board: with_tasks_from(saved.board.text, before.board.text, tasks)})
        found = judge(project, before, after, THE_PM)
        known = {finding.identity for finding in findings}
        findings += [_at_saved_line(finding, after, saved) for finding in found if finding.identity not in known]
        if not (faults := errors(found)):
            return after, Saves(None, findings, frozenset(files))
    return before, Saves(None, findings, frozenset(saved.changed_paths(before)))


def _at_fault(before: Snapshot, after: Snapshot, faults: list[Finding], held: set[str]) -> tuple[set[str], set[str]]:
    """The least that has to be held for these errors: tasks, and files."""
    paths, board = set(after.changed_paths(before)), before.layout.board
    changed = {key.partition("#")[0] for key in after.board.changed_keys(before.board)} - held
    files = {fault.path for fault in faults if not fault.task} & paths
    named = {fault.task for fault in faults if fault.task}
    # The error may show on a task that was not touched, such as one whose dependency was removed.
    needed = {other for task in named - changed if task in after.board for other in after.board[task].after}
    tasks = (named | needed) & changed if before.has_board else set()
    if tasks or files:
        return tasks, files
    return set(), {path for path in paths - {board} if before.card_at(path)} or paths & {board} or paths


def _at_saved_line(finding: Finding, judged: Snapshot, saved: Snapshot) -> Finding:
    """Point the finding at its line in the saved file, since holding a task moves the lines below it."""
    task = finding.task
    if not task or task not in judged.board or task not in saved.board:
        return finding
    return finding._replace(line=finding.line + saved.board[task].line - judged.board[task].line)


def describe(before: Snapshot, after: Snapshot) -> str:
    """What moved, as in `Save T2 draft → ready, T3 added`."""
    moves, edits = [], []
    for key in after.board.changed_keys(before.board):
        old, new = before.board.get(key), after.board.get(key)
        if not old or not new:
            moves.append(f"{key} {'added' if new else 'removed'}")
        elif old.state is not new.state:
            moves.append(f"{key} {old.status_word} → {new.status_word}")
        elif old.text.strip() != new.text.strip():
            edits.append(key)
    paths = after.changed_paths(before)
    names = [path for path in paths if path != before.layout.board or not (moves or edits)]
    parts = [*moves, *edits, *names]
    return f"Save {', '.join(parts[:4])}" + (f" and {len(parts) - 4} more" if len(parts) > 4 else "")
