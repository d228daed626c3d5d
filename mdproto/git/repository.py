"""A checkout, and simple questions about its refs and files."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from mdproto.errors import Problem
from mdproto.git.run import Git, GitError, nul_separated

_OPERATIONS = {
    "MERGE_HEAD": "a merge",
    "rebase-merge": "a rebase",
    "rebase-apply": "a rebase",
    "CHERRY_PICK_HEAD": "a cherry-pick",
    "REVERT_HEAD": "a revert",
}
_KEPT_AS_REFS = ("CHERRY_PICK_HEAD", "REVERT_HEAD")


class NoRepository(Problem):
    pass


class Repository(Git):
    def __init__(self, root: Path, git_dir: Path, common_dir: Path) -> None:
        super().__init__(root)
        self.git_dir, self.common_dir = git_dir, common_dir

    @classmethod
    def find(cls, start: Path) -> Repository:
        questions = ("--path-format=absolute", "--show-toplevel", "--git-dir", "--git-common-dir")
        try:
            return cls(*map(Path, Git(start).text("rev-parse", *questions).split("\n")))
        except GitError as error:
            if "not a git repository" in error.stderr or "work tree" in error.stderr:
                from mdproto.wording import git as words

                raise NoRepository(words.NOT_IN_A_CHECKOUT(folder=start), words.GO_TO_THE_PROJECT()) from None
            raise

    def commit_of(self, revision: str) -> str | None:
        if "\0" in revision:
            return None
        done = self.call("rev-parse", "-q", "--verify", "--end-of-options", f"{revision}^{{commit}}", ok=(0, 1, 128))
        return None if done.returncode else done.stdout.decode().strip()

    def head(self) -> str | None:
        return self.commit_of("HEAD")

    def branch_ref(self) -> str | None:
        """`refs/heads/NAME`, or None when HEAD is detached."""
        return self.maybe("symbolic-ref", "-q", "HEAD")

    def operation(self) -> str | None:
        """The merge, rebase, cherry-pick or revert that is under way, if any."""
        return next((name for mark, name in _OPERATIONS.items() if self.has_mark(mark)), None)

    def has_mark(self, name: str) -> bool:
        if name in _KEPT_AS_REFS and (self.common_dir / "reftable").is_dir():
            # Not a branch or tag of that name, which `rev-parse` would also find.
            return self.call("show-ref", "--exists", name, ok=(0, 2)).returncode == 0
        return (self.git_dir / name).exists()

    def config(self, key: str) -> str | None:
        return self.maybe("config", "--get", key)

    def refs(self, *prefixes: str) -> dict[str, str]:
        lines = self.text("for-each-ref", "--format=%(refname) %(objectname)", *prefixes).split("\n")
        return {name: commit for name, _, commit in (line.partition(" ") for line in lines if line)}

    def move_ref(self, ref: str, new: str, old: str | None, reason: str, how: str = "mdproto") -> None:
        """Compare and swap. With no `old`, the ref must not exist yet."""
        self.call("update-ref", "-m", f"{how}: {reason}", ref, new, old or "")

    def is_ancestor(self, older: str, newer: str) -> bool:
        return self.maybe("merge-base", "--is-ancestor", older, newer) is not None

    def merge_base(self, first: str, second: str) -> str | None:
        return self.maybe("merge-base", first, second)

    def paths_between(self, old: str, new: str) -> list[str]:
        return self.items("diff-tree", "-r", "-z", "--name-only", "--no-renames", "--ignore-submodules=none", old, new)

    def paths_of(self, commit: str) -> list[str]:
        """What a commit changes; for a merge, what differs from every parent."""
        options = ("-r", "-z", "-c", "--root", "--name-only", "--no-renames", "--no-commit-id")
        return self.items("diff-tree", *options, "--ignore-submodules=none", commit)

    def recent_commits(self, path: str) -> list[str]:
        """The commits that change `path`, the latest first."""
        return self.text("rev-list", "--full-history", head, "--", path).split() if (head := self.head()) else []

    def uncommitted_paths(self) -> list[str]:
        """Staged, modified and untracked paths."""
        rows = self.items("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
        return [row[3:] for row in rows]

    def ignored(self, paths: Iterable[str]) -> list[str]:
        """Those of `paths` that an ignore pattern covers, tracked or not."""
        stdin = nul_separated(paths)
        plain = {"GIT_LITERAL_PATHSPECS": "0"}
        done = self.call("check-ignore", "-z", "--stdin", "--no-index", stdin=stdin, env=plain, ok=(0, 1))
        return done.stdout.decode(errors="replace").split("\0")[:-1]
