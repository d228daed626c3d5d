"""What a forge has to do. The calls that GitHub and Gitea have in common are here."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import Any, Literal, NamedTuple

from mdproto.forges.client import Client, Declined


class Pull(NamedTuple):
    number: int
    url: str
    body: str
    branch: str  # empty if it comes from a fork
    head: str
    base: str
    closed_at: str  # empty while it is open
    merged_as: str  # a commit
    hindrance: str = ""  # `behind`, `blocked` or `draft`, where the forge says so before it is asked to merge


class Review(NamedTuple):
    id: int
    login: str
    verdict: Literal["approved", "changes", ""]  # none for a comment, or once it is dismissed
    commit: str
    body: str
    is_a_writers: bool


class Comment(NamedTuple):
    path: str
    line: int | None
    body: str


class Check(NamedTuple):
    name: str
    state: str  # `success`, `pending`, `failure`, or the forge's word for another end
    says: str = ""
    app: int | None = None


class Rules(NamedTuple):
    checks: tuple[tuple[str, int | None], ...] = ()  # each name, and the app that has to give it
    approvals: int = 0


class Forge(ABC):
    def __init__(self, client: Client, owner: str, token: str) -> None:
        self.client, self.owner, self.token = client, owner, token

    def pull(self, number: int) -> Pull | None:
        try:
            return self._pull(self.client.call("GET", f"/pulls/{number}"))
        except Declined as declined:
            if declined.status == 404:
                return None
            raise

    def open_for(self, branch: str) -> Pull | None:
        numbers = [each.number for each in map(self._pull, self._open_pulls(branch)) if each.branch == branch]
        return self.pull(min(numbers)) if numbers else None

    def create(self, branch: str, base: str, title: str, body: str) -> Pull:
        return self._pull(
            self.client.call("POST", "/pulls", {"head": branch, "base": base, "title": title, "body": body})
        )

    def edit(self, pull: Pull, **fields: str) -> Pull:
        """Takes `title`, `body`, `base` and `state`."""
        return self._pull(self.client.call("PATCH", f"/pulls/{pull.number}", fields))

    def is_named(self, check: str, required: str) -> bool:
        return check == required

    def _pull(self, row: dict[str, Any]) -> Pull:
        head, base = row["head"], row["base"]
        is_ours = (head.get("repo") or {}).get("id") == base["repo"]["id"]
        closed = "" if row["state"] == "open" else row.get("closed_at") or "-"
        merged = row.get("merge_commit_sha") or head["sha"] if row.get("merged") or row.get("merged_at") else ""
        branch = self._branch_of(head) if is_ours else ""
        return Pull(
            row["number"],
            row["html_url"],
            row.get("body") or "",
            branch,
            head["sha"],
            base["ref"],
            closed,
            merged,
            self._hindrance(row),
        )

    @abstractmethod
    def _branch_of(self, head: dict[str, Any]) -> str: ...

    @abstractmethod
    def _hindrance(self, row: dict[str, Any]) -> str: ...

    @abstractmethod
    def _open_pulls(self, branch: str) -> list[Any]: ...

    @abstractmethod
    def reviews(self, pull: Pull) -> Iterator[Review]:
        """The oldest first, less those that have yet to be sent."""

    @abstractmethod
    def comments(self, pull: Pull, reviews: list[Review]) -> Iterator[Comment]:
        """What these reviews say of single lines."""

    @abstractmethod
    def rules(self, branch: str) -> Rules: ...

    @abstractmethod
    def checks(self, commit: str) -> Iterator[Check]:
        """The latest result of each."""

    @abstractmethod
    def merge(self, pull: Pull, subject: str, body: str, *, squash: bool) -> None:
        """As a squash or with its commits, if the repository allows that. Declined if its head has moved."""


def preferred(methods: Iterable[str], *, squash: bool) -> str:
    return min(methods, key=lambda method: (method == "squash") != squash, default="squash")


def said(*parts: str | None) -> str:
    return "\n".join(filter(None, parts))
