"""A task's last submission as it is stored: a commit with no files, whose parents keep the work from `git gc`."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from mdproto.git import objects
from mdproto.git.repository import Repository
from mdproto.project import storage

RECORDS = "refs/mdproto/submissions/"
FORMAT = storage.Format()
_MOST_NAMED = 50


class Record(NamedTuple):
    commit: str
    base: str
    target: str
    role: str
    landing: str = ""  # the commit of the target that held it. While this is empty, it has yet to land
    reopened: int = 0  # when it came before the PM again, with its landing gone from the target
    verdict: str = ""  # "approved" or "cancelled", in case the commit that said so is squashed away


def write(repo: Repository, task: str, record: Record) -> None:
    import json

    message = json.dumps({"version": FORMAT.version, **record._asdict()}) + "\n"
    parents = list(dict.fromkeys([record.commit, record.base]))
    commit = objects.write_commit(repo, objects.empty_tree(repo), parents, message)
    repo.call("update-ref", "--create-reflog", RECORDS + task, commit)


def read(repo: Repository, task: str) -> Record | None:
    return read_all(repo, [task]).get(task)


def of_commit(repo: Repository, task: str, commit: str) -> Record | None:
    """The record of an earlier submission, for as long as the reflog keeps it."""
    import json

    ref = RECORDS + task
    log = repo.text("log", "-g", "--ignore-missing", "--no-show-signature", "--format=%s", ref, "--")
    records = (Record(**FORMAT.upgraded(json.loads(text), ref)) for text in log.splitlines())
    return next((record for record in records if record.commit.startswith(commit)), None)


def read_all(repo: Repository, tasks: Collection[str]) -> dict[str, Record]:
    refs = [RECORDS + task for task in tasks] if len(tasks) <= _MOST_NAMED else [RECORDS]
    subjects = repo.subjects(*refs) if refs else {}
    if not subjects:
        return {}
    import json

    pairs = subjects.items()
    return {ref.removeprefix(RECORDS): Record(**FORMAT.upgraded(json.loads(text), ref)) for ref, text in pairs}
