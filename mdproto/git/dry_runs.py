"""Trying a repository's filters and hooks, without changing a ref or a file."""

from __future__ import annotations

from collections.abc import Sequence

from mdproto.git.repository import Repository
from mdproto.git.run import GitError, encode, nul_separated

_SAMPLE = "# 标题\n\n- Status: ready\n".encode()


def filter_failure(repo: Repository, name: str) -> tuple[str, str] | None:
    """A tracked file on which the filter fails, and what git says."""
    plain = {"GIT_LITERAL_PATHSPECS": "0"}
    listing = repo.call("ls-files", "-z", "--stage", f":(attr:filter={name})", env=plain, ok=(0, 128))
    details, _, path = listing.stdout.partition(b"\0")[0].decode("utf-8", "surrogateescape").partition("\t")
    if not path:
        return None
    try:
        smudged = repo.call(
            "cat-file", "--filters", f"--path={path}", details.split()[1], env={"GIT_LFS_SKIP_SMUDGE": "1"}
        )
        repo.call("hash-object", "--stdin", f"--path={path}", stdin=smudged.stdout)
    except GitError as error:
        return path, _cause(error)
    return None


def altered_by_filter(repo: Repository, paths: Sequence[str]) -> tuple[str, str] | None:
    """A filter that would store one of `paths` as something else than its text, and that path."""
    cells = repo.items("check-attr", "-z", "--stdin", "filter", stdin=nul_separated(paths))
    by_filter = dict(reversed(list(zip(cells[2::3], cells[::3], strict=True))))
    for name, path in by_filter.items():
        if name not in ("unspecified", "unset", "set"):
            ways = (f"--path={path}", "--no-filters")
            if len({repo.text("hash-object", "--stdin", way, stdin=_SAMPLE) for way in ways}) > 1:
                return name, path
    return None


def hook_refusal(repo: Repository, ref: str, commit: str) -> str | None:
    """What the reference-transaction hook says against setting `ref`. The transaction is always given up."""
    try:
        repo.call("update-ref", "--stdin", stdin=encode(f"start\nupdate {ref} {commit}\nprepare\nabort\n"))
    except GitError as error:
        return _cause(error) if "hook" in error.stderr else None
    return None


def _cause(error: GitError) -> str:
    return " ".join(error.stderr.split())[:500]
