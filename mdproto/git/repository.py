"""A checkout, and simple questions about its refs and files."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

from mdproto.errors import Problem
from mdproto.git import batch, ref_names
from mdproto.git.run import Git, GitError, decode, nul_separated

Operation = Literal["merge", "rebase", "cherry-pick", "revert"]  # by its git command
_OPERATIONS: dict[str, Operation] = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}
_KEPT_AS_REFS = ("CHERRY_PICK_HEAD", "REVERT_HEAD")
_ID = r"(?:[0-9a-f]{40}|[0-9a-f]{64})"
_SAME_IN_ALL_WORKTREES = r"refs/(heads|remotes|mdproto)/|[0-9a-f]{7,}(\^|$)"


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

    @classmethod
    def find_worktree(cls, root: Path, home: Repository) -> Repository:
        """`find`, which needs no git if `root` is a sound linked worktree of `home`."""
        with suppress(OSError):
            git_dir = (root / decode((root / ".git").read_bytes()).removeprefix("gitdir: ").rstrip("\n")).resolve()
            if git_dir.parent == home.common_dir / "worktrees" and (git_dir / "HEAD").stat().st_size:
                return cls(root.resolve(), git_dir, home.common_dir)
        return cls.find(root)

    def lookup(self, name: str, *, content: bool = False) -> batch.Found | None:
        """Ask the open batch process. Raises Unanswered if there is none."""
        if self.git_dir != self.common_dir and not re.match(_SAME_IN_ALL_WORKTREES, name):
            if not re.match(r"HEAD(\^|$)", name):
                raise batch.Unanswered
            name = f"worktrees/{self.git_dir.name}/{name}"
        return batch.of(self.common_dir).find(name, content=content)

    def about(self, question: tuple[str, ...], *objects: str, paths: Sequence[str] = ()) -> str | None:
        """`maybe`, for a question whose answer depends only on these objects. A batch asks it once."""
        args = (*question, *objects, *(("--", *paths) if paths else ()))
        with suppress(batch.Unanswered):
            answers = batch.of(self.common_dir).answers
            if all(re.fullmatch(rf"\^?{_ID}", name) for name in objects):
                if args not in answers:
                    answers[args] = self.maybe(*args)
                return answers[args]
        return self.maybe(*args)

    def commit_of(self, revision: str) -> str | None:
        if "\0" in revision:
            return None
        with suppress(batch.Unanswered):
            return found.oid if (found := self.lookup(f"{revision}^{{commit}}")) else None
        done = self.call("rev-parse", "-q", "--verify", "--end-of-options", f"{revision}^{{commit}}", ok=(0, 1, 128))
        return None if done.returncode else done.stdout.decode().strip()

    def commits_of(self, hashes: Collection[str]) -> dict[str, str]:
        """The full ids of those that are commits here."""
        names = [f"{name}^{{commit}}" for name in hashes]
        try:
            rows = [found.oid if (found := self.lookup(name)) else "" for name in names]
        except batch.Unanswered:
            stdin = "".join(f"{name}\n" for name in names).encode()
            rows = self.text("cat-file", "--batch-check=%(objectname)", stdin=stdin).split("\n")
        return {name: row for name, row in zip(hashes, rows, strict=True) if " " not in row and row.startswith(name)}

    def subjects(self, *refs: str) -> dict[str, str]:
        """The first line of the message of each ref's commit."""
        with suppress(batch.Unanswered):
            find = batch.of(self.common_dir).find
            found = {name: find(name, content=True) for name in ref_names.matching(self.common_dir, refs)}
            messages = {name: commit.content.partition(b"\n\n")[2] for name, commit in found.items() if commit}
            return {name: decode(message.partition(b"\n")[0]) for name, message in messages.items()}
        rows = self.text("for-each-ref", "--format=%(refname) %(subject)", *refs).split("\n")
        return {name: subject for name, _, subject in (row.partition(" ") for row in rows if row)}

    def head(self) -> str | None:
        return self.commit_of("HEAD")

    def branch_ref(self) -> str | None:
        """`refs/heads/NAME`, or None when HEAD is detached."""
        with suppress(OSError):
            head = re.fullmatch(r"ref: (refs/heads/[^.\n].*)\n", decode((self.git_dir / "HEAD").read_bytes()))
            # With reftable, or for a branch that is packed or is itself a symbolic ref, only git knows.
            if head and re.fullmatch(_ID, decode((self.common_dir / head[1]).read_bytes()).strip()):
                return head[1]
        return self.maybe("symbolic-ref", "-q", "HEAD")

    def operation(self) -> Operation | None:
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
        with suppress(batch.Unanswered):
            find = batch.of(self.common_dir).find
            return {name: ref.oid for name in ref_names.matching(self.common_dir, prefixes) if (ref := find(name))}
        lines = self.text("for-each-ref", "--format=%(refname) %(objectname)", *prefixes).split("\n")
        return {name: commit for name, _, commit in (line.partition(" ") for line in lines if line)}

    def move_ref(self, ref: str, new: str, old: str | None, reason: str, how: str = "mdproto") -> None:
        """Compare and swap. With no `old`, the ref must not exist yet."""
        self.call("update-ref", "-m", f"{how}: {reason}", ref, new, old or "")

    def is_ancestor(self, older: str, newer: str) -> bool:
        with suppress(batch.Unanswered):
            if found := self.lookup(f"{newer}^{{commit}}", content=True):
                header = decode(found.content.partition(b"\n\n")[0])
                parents = [] if (self.common_dir / "shallow").exists() else re.findall(r"(?m)^parent (\w+)$", header)
                if older in (found.oid, *parents):
                    return True
        return self.about(("merge-base", "--is-ancestor"), older, newer) is not None

    def merge_base(self, first: str, *others: str) -> str | None:
        return self.about(("merge-base",), first, *dict.fromkeys(others))

    def paths_between(self, old: str, new: str) -> list[str]:
        question = "diff-tree", "-r", "-z", "--name-only", "--no-renames", "--ignore-submodules=none"
        return (self.about(question, old, new) or "").split("\0")[:-1]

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
