"""A stash for one worktree. Git has one for all of them, so a run's `git stash pop` would take the PM's."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from mdproto.git.caller import Caller
from mdproto.git.commands import Command
from mdproto.posix import locks
from mdproto.wording import worktrees as words

STASHES = "refs/mdproto/stashes/"
SHARED = "refs/stash"
LISTING = ("log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", "--ignore-missing")
_TAKE_A_REVISION = "cat-file checkout cherry-pick diff log ls-tree merge reflog reset restore rev-parse show"
_NAMED = re.compile(r"(^|^--source=|\.\.)(?:refs/)?stash(?=$|@\{|[~^:]|\.\.)")
_ENTRY = re.compile(r"(\d{1,6})|(?:refs/)?stash(?:@\{(\d+)\})?")


def parse(listing: str) -> list[tuple[str, str]]:
    """Each entry's commit and message, the latest first."""
    return [line.partition(" ")[::2] for line in listing.split("\n") if line]


class OwnStash:
    def __init__(self, git: Caller, name: str, common_dir: Path) -> None:
        self.git, self.ref, self.common_dir = git, STASHES + name, common_dir

    def _entries(self, ref: str) -> list[tuple[str, str]]:
        return parse(self.git.ask(*LISTING, ref, "--"))

    def named_in(self, command: Command) -> list[str]:
        """The command's arguments, with `stash@{0}` and the like pointing at this stash."""
        args = list(command.args)
        for at, arg in enumerate(args if command.name in _TAKE_A_REVISION.split() else ()):
            if arg == "--":
                break
            if not (os.path.lexists(arg) or (at and args[at - 1] in ("-b", "-B", "-m", "-S", "-G", "--grep"))):
                args[at] = _NAMED.sub(lambda found: found[1] + self.ref, arg)
        return args

    @contextmanager
    def collecting(self) -> Iterator[None]:
        """Afterwards, move what this worktree stashed meanwhile from the shared stash to its own."""
        git, before = self.git, self._entries(SHARED)
        heads = {git.ask("rev-parse", "-q", "--verify", name) for name in ("HEAD", "ORIG_HEAD")}
        branch = git.ask("symbolic-ref", "-q", "--short", "HEAD") or "(no branch)"
        yield
        for commit, message in reversed([entry for entry in self._entries(SHARED) if entry not in before]):
            is_ours = message.startswith((f"WIP on {branch}:", f"On {branch}:", "autostash"))
            if is_ours and git.ask("rev-parse", f"{commit}^") in heads and not self._store(commit, message):
                self._drop(SHARED, commit)

    def _drop(self, ref: str, commit: str) -> None:
        commits = [entry[0] for entry in self._entries(ref)]
        if commits == [commit]:
            self._delete(ref, commit)
        elif commit in commits:
            self.git.ask("reflog", "delete", "--updateref", "--rewrite", f"{ref}@{{{commits.index(commit)}}}")

    def _delete(self, ref: str, commit: str) -> None:
        # Git locks packed-refs to delete any ref, and Codex's sandbox does not let it.
        if self.git.capture("update-ref", "-d", ref, commit).returncode:
            with suppress(OSError):
                if (self.common_dir / ref).read_text().strip() == commit:
                    (self.common_dir / ref).unlink()
                    (self.common_dir / "logs" / ref).unlink()

    def _store(self, commit: str, message: str) -> int:
        return self.git.run("update-ref", "--create-reflog", "-m", message, self.ref, commit)

    def run(self, command: Command) -> int:
        git, verb, args = self.git, command.verb, command.args[1:]
        if verb == "list":
            if self._entries(self.ref):
                listed = git.ask("log", "--format=%gd: %gs", "-g", "--first-parent", *args, self.ref, "--")
                print(listed.replace(self.ref.removeprefix("refs/") + "@{", "stash@{"))
            return 0
        if verb == "clear":
            for commit, _ in self._entries(self.ref)[:1]:
                self._delete(self.ref, commit)
            return 0
        if verb in ("apply", "branch", "drop", "pop", "show"):
            return self._use(verb, args, command.words[2 if verb == "branch" else 1 :])
        if verb == "store" and args:
            return self._store(args[-1], next((arg for arg in args[:-1] if arg[:1] != "-"), "stored"))
        with ExitStack() as stack:
            # Entries are dropped by number, which another run's `git stash` would change.
            with suppress(OSError):  # a sandbox may not let us write there
                stack.enter_context(locks.held(self.common_dir / "mdproto" / "stash.lock", patience=30))
            with self.collecting():
                return git.run("stash", *command.args)

    def _use(self, verb: str, args: list[str], named: list[str]) -> int:
        found, entries = _ENTRY.fullmatch(named[0] if named else "0"), self._entries(self.ref)
        if not found and verb not in ("drop", "pop") and "@{" not in named[0]:
            return self.git.run("stash", verb, *args)  # a commit
        number = int(found[1] or found[2] or 0) if found else len(entries)
        if number >= len(entries):
            print(words.NO_SUCH_STASH(), file=sys.stderr)
            return 1
        rest = [arg for arg in args if arg not in named]
        code = verb != "drop" and self.git.run("stash", "apply" if verb == "pop" else verb, *rest, entries[number][0])
        if code or verb in ("apply", "show"):
            return code
        self._drop(self.ref, entries[number][0])
        return 0
