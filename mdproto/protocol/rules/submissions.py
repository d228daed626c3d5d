"""What a submission has to be."""

from __future__ import annotations

from collections.abc import Iterator

from mdproto.protocol.change import Change, entries_text, new_submissions, state_word
from mdproto.protocol.fields import read_names
from mdproto.protocol.findings import Finding, error, warning
from mdproto.protocol.states import ACCEPTED, BLOCKED, IN_PROGRESS, SUBMITTED, Party
from mdproto.protocol.task import SubmissionBlock, Task
from mdproto.protocol.text import listed
from mdproto.protocol.vocabulary import SUBMISSION_LABELS, is_pm, word


def earlier_blocks(change: Change, old: Task | None, new: Task) -> Iterator[Finding]:
    if not old:
        return
    before, after = entries_text(old, "submission"), entries_text(new, "submission")
    commits = [[block.commit for block in task.submissions[: len(before)]] for task in (old, new)]
    if after[: len(before)] != before or commits[0] != commits[1]:
        line = new.line_of("submission")
        yield error("append-only.submission", change.layout.board, line, new.id, who=change.who)


def new_blocks(change: Change, old: Task | None, new: Task) -> Iterator[Finding]:
    parties = change.parties(old, new)
    for block in new_submissions(old, new):
        path, line = change.layout.board, new.page.line(block.entry.start)
        if _is_an_amendment(change, old, new, block):
            yield from _contents(change, new, block, line, amends=True)
        elif Party.OWNER not in parties:
            yield error("owner-only.submission", path, line, new.id, who=change.who)
        elif old and old.state in (*ACCEPTED, BLOCKED) and old.state is new.state:
            # The last block is what lands, so it may not change behind the PM's verdict.
            yield error("closed-task", path, line, new.id, state=old.status_word)
        elif new.state is IN_PROGRESS and not (old and old.state is SUBMITTED):
            # Admitted on its own, a run's block would no longer be new when the status follows it.
            report = error if change.facts.run else warning
            yield report("early-submission", path, line, new.id, old=new.status_word, new=state_word(SUBMITTED, new))
        else:
            yield from _contents(change, new, block, line)


def _is_an_amendment(change: Change, old: Task | None, new: Task, block: SubmissionBlock) -> bool:
    """The PM may add a block in their own name to a task that waits for review."""
    authors = read_names(block.fields.get("author", ""))
    waits = bool(old and old.state is SUBMITTED and new.state is SUBMITTED)
    return change.by_pm and waits and bool(authors) and all(map(is_pm, authors))


def _contents(
    change: Change, task: Task, block: SubmissionBlock, line: int, *, amends: bool = False
) -> Iterator[Finding]:
    path = change.layout.board
    missing = [word(SUBMISSION_LABELS, key, task.lang) for key in SUBMISSION_LABELS if not block.fields.get(key)]
    if missing:
        yield error("incomplete-submission", path, line, task.id, missing=", ".join(missing))
        return
    authors = read_names(block.fields["author"])
    if not amends and (not authors or not all(map(task.is_owned_by, authors))):
        owner = ", ".join(task.owners)
        yield error("wrong-author", path, line, task.id, author=block.fields["author"], owner=owner)
    work = change.facts.commits.get((task.id, block.commit))
    if work is None:
        report = warning if change.facts.shallow else error
        yield report("unknown-commit", path, line, task.id, commit=block.commit)
        return
    for file, pattern in work.forbidden[:10]:
        yield error("forbidden-path.submitted", path, line, task.id, file=file, pattern=pattern)
    for folder in work.nested[:10]:
        yield error("nested-repository", path, line, task.id, folder=folder)
    if work.markers:
        yield error("merge-markers", path, line, task.id, files=listed(work.markers))
    if work.uncommitted:
        yield error("nothing-committed", path, line, task.id, files=listed(work.uncommitted))
    if work.stranded:
        yield error("forbidden-path.folder", path, line, task.id, files=listed(work.stranded))
    if work.copied:
        yield error("foreign-work.copied", path, line, task.id, files=listed(work.copied))
    if work.borrowed:
        yield error("foreign-work.task", path, line, task.id, other=listed(work.borrowed))
    if work.lost_base:
        yield error("foreign-work.base", path, line, task.id, commit=work.lost_base)
    if work.outside and change.facts.strict_scope != "off":
        report = error if change.facts.strict_scope == "fail" else warning
        yield report("out-of-scope", path, line, task.id, files=", ".join(work.outside[:10]))
