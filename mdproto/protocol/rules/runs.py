"""What a supervised run may not do, though its role could."""

from __future__ import annotations

from collections.abc import Iterator

from mdproto.protocol.change import Change, entries_text
from mdproto.protocol.fields import read_names
from mdproto.protocol.findings import Finding, error
from mdproto.protocol.lines import squeeze
from mdproto.protocol.states import APPROVED, REJECTED, SUBMITTED
from mdproto.protocol.task import Task


def paths(change: Change) -> Iterator[Finding]:
    """Refuse a run's changes to paths that could never be admitted or land."""
    run, layout = change.facts.run, change.layout
    if not run:
        return
    for path in dict.fromkeys([*change.paths, *change.facts.touched]):
        known = path in (layout.board, layout.overview) or change.before.card_at(path) or change.after.card_at(path)
        if run.rights == "read-only" or (run.rights == "review" and path != layout.board):
            yield error("read-only-run", path, 1)
        elif path.startswith(f"{layout.team_dir}/") and not known:
            yield error("stray-file", path, 1, folder=layout.team_dir)


def other_tasks(change: Change, old: Task | None, new: Task) -> Iterator[Finding]:
    run = change.facts.run
    if run and old and new.id not in run.tasks and squeeze(old.text) != squeeze(new.text):
        yield error("not-this-task", change.layout.board, new.line, new.id, own=", ".join(run.tasks))


def review(change: Change, old: Task | None, new: Task) -> Iterator[Finding]:
    if not change.is_review or not old or squeeze(old.text) == squeeze(new.text):
        return
    path, line = change.layout.board, new.line_of("status")
    authors = read_names(old.submissions[-1].fields.get("author", "")) if old.submissions else ()
    untouched = old.state is new.state and entries_text(old, "status") == entries_text(new, "status")
    if any(map(change.is_by, (*old.owners, *authors))):
        yield error("review-only.own", path, line, new.id, who=change.who)
    elif not untouched and not (old.state is SUBMITTED and new.state in (APPROVED, REJECTED)):
        yield error("review-only", path, line, new.id)
