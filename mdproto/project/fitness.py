"""What about a repository would make every run or landing fail. `supervise` and `doctor` both ask."""

from __future__ import annotations

from collections.abc import Iterator

from mdproto.errors import Problem
from mdproto.project import trailers
from mdproto.project.project import Project
from mdproto.wording import repository as words


def problems(project: Project) -> Iterator[Problem]:
    if project.repo.commit_of(trailers.TASK_BRANCHES.rstrip("/")):
        yield Problem(words.BRANCH_IN_THE_WAY(), words.RENAME_THE_BRANCH())
