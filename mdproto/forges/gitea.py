"""Gitea and Forgejo."""

from __future__ import annotations

from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Any, Literal
from urllib.parse import quote

from mdproto.forges.base import Check, Comment, Forge, Pull, Review, Rules, preferred, said
from mdproto.forges.client import Client

_VERDICTS: dict[str, Literal["approved", "changes"]] = {"APPROVED": "approved", "REQUEST_CHANGES": "changes"}
_METHODS = {
    "squash": "allow_squash_merge",
    "rebase": "allow_rebase",
    "fast-forward-only": "allow_fast_forward_only_merge",
    "merge": "allow_merge_commits",
    "rebase-merge": "allow_rebase_explicit",
}


def connect(site: str, slug: str, token: str, source: str) -> Forge:
    headers = {"Authorization": f"token {token}"} if token else {}
    client = Client(f"{site}/api/v1/repos/{slug}", headers, source, "limit")
    return Gitea(client, slug.partition("/")[0], token)


class Gitea(Forge):
    def _branch_of(self, head: dict[str, Any]) -> str:
        return str(head["label"])  # `ref` changes once the branch is deleted

    def _hindrance(self, row: dict[str, Any]) -> str:
        return "draft" if row.get("draft") else ""

    def _open_pulls(self, branch: str) -> list[Any]:
        return self.client.pages("/pulls", state="open")

    def create(self, branch: str, base: str, title: str, body: str) -> Pull:
        """Gitea makes two if two machines ask at once. The first stands."""
        made = super().create(branch, base, title, body)
        if (first := self.open_for(branch)) and first.number < made.number:
            self.edit(made, state="closed")
            return first
        return made

    def reviews(self, pull: Pull) -> Iterator[Review]:
        """Only an admin may ask who can write. But a writer's review is `official`, unless the rule lists reviewers."""
        rows = [row for row in self.client.pages(f"/pulls/{pull.number}/reviews") if row["user"]]
        official = {row["user"]["login"] for row in rows if row["official"]}
        objects = any(row["state"] == "REQUEST_CHANGES" and row["user"]["login"] not in official for row in rows)
        unlisted = {user["login"] for user in self.client.call("GET", "/assignees")} if objects else set()
        for row in (row for row in rows if row["state"] in (*_VERDICTS, "COMMENT")):
            login, state = row["user"]["login"], "" if row["dismissed"] else row["state"]
            counts = login in official or (login in unlisted and state != "APPROVED")
            yield Review(row["id"], login, _VERDICTS.get(state, ""), row["commit_id"], row["body"], counts)

    def comments(self, pull: Pull, reviews: list[Review]) -> Iterator[Comment]:
        for review in reviews:
            for row in self.client.call("GET", f"/pulls/{pull.number}/reviews/{review.id}/comments"):
                yield Comment(row["path"], row["position"] or row["original_position"] or None, row["body"])

    def rules(self, branch: str) -> Rules:
        row = self.client.call("GET", f"/branches/{quote(branch)}")
        names = row["status_check_contexts"] or ["*"] if row["enable_status_check"] else []
        return Rules(tuple((name, None) for name in names), row["required_approvals"])

    def is_named(self, check: str, required: str) -> bool:
        return check == required or fnmatchcase(check, required)

    def checks(self, commit: str) -> Iterator[Check]:
        for row in self.client.pages(f"/commits/{commit}/status", "statuses"):
            state = "failure" if row["status"] == "error" else row["status"]
            yield Check(row["context"], state, said(row["description"], row["target_url"]))

    def merge(self, pull: Pull, subject: str, body: str, *, squash: bool) -> None:
        repository = self.client.call("GET", "")
        method = preferred((method for method, key in _METHODS.items() if repository.get(key)), squash=squash)
        how = {"Do": method, "MergeTitleField": subject, "MergeMessageField": body}
        self.client.call("POST", f"/pulls/{pull.number}/merge", {"head_commit_id": pull.head, **how})
