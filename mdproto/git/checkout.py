"""Bringing a checkout's files along when its branch moves, without overwriting anyone's work.

Git's own checkout removes ignored files, and leaves half a file when the disk fills. So git writes the new files
aside first, and each is then renamed over nothing but its own old version. No folder is removed unless it is empty.
"""

from __future__ import annotations

import errno
import os
import shlex
import shutil
import stat
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from mdproto.errors import Busy, Problem
from mdproto.git import objects, on_disk, sparse, survey
from mdproto.git.on_disk import PLAIN_INDEX, barrier, is_file, look, parents
from mdproto.git.repository import Repository
from mdproto.git.run import GitError, nul_separated
from mdproto.wording import repository as words
from mdproto.wording.git import AND_MORE
from mdproto.wording.terms import with_fix

# What the checkout's owner has to do by hand after a move. A supervisor points this at its journal.
tell: Callable[[str], None] = lambda message: print(message, file=sys.stderr)  # noqa: E731


def in_the_way(repo: Repository, old: str, new: str) -> list[str]:
    """Paths with uncommitted work that going from `old` to `new` would overwrite."""
    return on_disk.in_the_way(repo, on_disk.changes(repo, old, new))


def listed(paths: Sequence[str]) -> str:
    first = ", ".join(paths[:5])
    return AND_MORE(listed=first) if len(paths) > 5 else first


def advance(repo: Repository, old: str, new: str) -> None:
    """Update the files and the index from `old` to `new`. Safe to repeat after an interruption."""
    with prepared(repo, old, new) as move:
        move.finish()


@contextmanager
def prepared(repo: Repository, old: str, new: str) -> Iterator[TreeSwitch]:
    """Write the new files aside, so that a full disk or a failing filter shows before the branch has moved."""
    on_disk.clear_scratch(repo)
    with on_disk.scratch_folder(repo) as folder:
        move = TreeSwitch(repo, old, new, folder)
        try:
            move.write_aside()
        except (GitError, OSError) as error:
            cause = error.stderr if isinstance(error, GitError) else error.strerror or str(error)
            cause = " ".join(cause.replace(f"{folder}/files/", "").split())[:500]
            raise Busy(words.CANNOT_WRITE_FILES(cause=cause), words.MAKE_ROOM()) from None
        yield move


class TreeSwitch:
    def __init__(self, repo: Repository, old: str, new: str, folder: Path) -> None:
        self.repo, self.root, self._new, self._folder = repo, repo.root, new, folder
        self._changes = on_disk.changes(repo, old, new)
        self._aside = folder / "files"
        self._left_out: set[str] = set()

    def write_aside(self) -> None:
        repo, index = self.repo, on_disk.read_index(self.repo)
        coming = [path for path, change in self._changes.items() if change.after]
        absent = [path for path in coming if not look(self.root / path)]
        self._left_out = sparse.left_out(repo, absent) | {p for p in absent if p in index and index[p].skips_worktree}
        wanted = [path for path in coming if path not in self._left_out]
        for path in self._changes.keys() - self._left_out:
            folder = next(up for up in (self.root / path).parents if up.is_dir())
            if not os.access(folder, os.W_OK | os.X_OK):
                raise PermissionError(errno.EACCES, words.NOT_WRITABLE(path=folder))
        self._aside.mkdir()
        env = objects.index_env(self._folder / "index")
        repo.call(*PLAIN_INDEX, "-c", "index.sparse=false", "read-tree", "--no-sparse-checkout", self._new, env=env)
        place = [f"--prefix={self._aside}/"]
        if any(Path(path).name == ".gitattributes" for path in self._changes):
            # In the checkout git would go by the old attributes. Otherwise it stays there, where filters expect to run.
            place, env = [], env | {"GIT_WORK_TREE": str(self._aside), "GIT_DIR": str(repo.git_dir)}
        repo.call(*PLAIN_INDEX, "checkout-index", *place, "-z", "--stdin", stdin=nul_separated(wanted), env=env)

    def finish(self) -> None:
        """Put the new files in place. One that holds neither version was edited meanwhile, and is left alone."""
        repo, changes, index = self.repo, self._changes, on_disk.read_index(self.repo)
        olds = {path: before for path, (before, _) in changes.items() if before and is_file(before)}
        intact = on_disk.holding(repo, index, olds)
        for path, (before, after) in changes.items():
            if before and not (after and is_file(after) == is_file(before)):
                self._remove(path, path in intact)
        coming = {path: after for path, (_, after) in changes.items() if after and path not in self._left_out}
        unplaced = {path: after for path, after in coming.items() if not self._place(path, path in intact)}
        unplaced = {path: after for path, after in unplaced.items() if is_file(after)}
        edited = sorted(unplaced.keys() - on_disk.holding(repo, index, unplaced))

        unstaged = [path for path in changes if (index[path].entry if path in index else None) == changes[path].before]
        objects.stage(repo, {path: changes[path].after for path in unstaged}, self._new)
        flagged = {path for path in coming if path in index and index[path].skips_worktree}
        if skipped := flagged | self._left_out:
            repo.call("update-index", "--skip-worktree", "-z", "--stdin", stdin=nul_separated(skipped))
        if assumed := [path for path in coming if path in index and index[path].tag.islower()]:
            repo.call("update-index", "--assume-unchanged", "-z", "--stdin", stdin=nul_separated(assumed))
        # This only saves git a later look. It must not read other files: one that an editor empties meanwhile
        # crashes git, which leaves the index locked.
        if placed := nul_separated(coming.keys() - set(edited)):
            paths = "--pathspec-from-file=-", "--pathspec-file-nul"
            repo.call("add", "--refresh", "--sparse", *paths, stdin=placed, ok=(0, 1, 128))
        if edited:
            tell(words.EDITED_MEANWHILE(paths=listed(edited), root=self.root))
        self._bring_submodules()

    def _bring_submodules(self) -> None:
        for path, (before, after) in self._changes.items():
            if before and not is_file(before) and not is_file(after) and (self.root / path / ".git").exists():
                if not after:
                    tell(words.SUBMODULE_LEFT(path=self.root / path))
                elif not self._bring_submodule(path, before.oid, after.oid):
                    fix = words.UPDATE_THE_SUBMODULE(quoted=shlex.quote(path), root=self.root)
                    tell(with_fix(words.SUBMODULE_BEHIND(path=path), fix))

    def _remove(self, path: str, intact: bool) -> None:
        if barrier(self.root, path):
            return
        if intact:
            (self.root / path).unlink(missing_ok=True)
        for folder in (path, *reversed(parents(path))):
            with suppress(OSError):
                if self.root / folder != Path.cwd():
                    (self.root / folder).rmdir()

    def _place(self, path: str, intact: bool) -> bool:
        source, target = self._aside / path, self.root / path
        if barrier(self.root, path) or not look(source):
            return False
        if not is_file(self._changes[path].after):
            with suppress(FileExistsError):
                target.mkdir(parents=True)
            return True
        found = look(target)
        if found and stat.S_ISDIR(found.st_mode):
            for folder, _, _ in os.walk(target, topdown=False):
                with suppress(OSError):
                    os.rmdir(folder)
            found = look(target)
        # An empty file is what a power cut leaves of one that had just been written.
        if found and not intact and (found.st_size or not stat.S_ISREG(found.st_mode)):
            return False
        target.parent.mkdir(parents=True, exist_ok=True)
        _rename(source, target)
        return True

    def _bring_submodule(self, path: str, old: str, new: str) -> bool:
        """Check out `new` in a submodule that is at `old`, if this machine has that commit. False: it stays."""
        try:
            inner = Repository.find(self.root / path)
            if (head := inner.head()) == new:
                return True
            if inner.root != self.root / path or head != old or inner.operation():
                return False
            others = (tree.path / path for tree in survey.linked_worktrees(self.repo.common_dir))
            for other in (other for other in others if (other / ".git").exists()):
                if not inner.commit_of(new):
                    options = ("-q", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules")
                    inner.call("fetch", *options, str(other), new, ok=(0, 1, 128))
            if not inner.commit_of(new) or in_the_way(inner, old, new):
                return False
            advance(inner, old, new)
            inner.call("update-ref", "--no-deref", "-m", "mdproto: follow the project", "HEAD", new, old)
        except (Problem, OSError):
            return False
        return True


def _rename(source: Path, target: Path) -> None:
    try:
        source.replace(target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        draft = target.with_name(".mdproto-draft.tmp")  # the git folder is on another disk
        try:
            draft.unlink(missing_ok=True)
            shutil.copy(source, draft, follow_symlinks=False)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
