"""Refusing a run's git command if it would change what is the PM's. It stops a mistake, not an attack.

The script in `wrapper` passes plainly harmless commands to git, and all others here.
"""

from __future__ import annotations

import os
import re
import shlex
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from mdproto import wording
from mdproto.git.caller import Caller
from mdproto.git.commands import CHANGE_FILES, CHANGE_REFS, HARMLESS, MOVE_HEAD, SWITCH, TAKE_IN, Command
from mdproto.git.own_stash import OwnStash
from mdproto.git.run import decode
from mdproto.git.wrapper import RunScope
from mdproto.wording import worktrees as words

_NEVER_OWN = ("refs/heads/mdproto/", "refs/mdproto/", "refs/stash", "refs/remotes/")
_LISTS = re.compile(r"safe\.directory|remote\..*\.fetch", re.I)  # settings to which `--add` only adds
_BUILT_IN = HARMLESS | CHANGE_FILES | CHANGE_REFS | MOVE_HEAD | SWITCH | {"stash"}


class Forbidden(Exception):
    def __init__(self, reason: str, ref: str = "", *, fix: str = "", exit_code: int = 1) -> None:
        self.reason, self.ref, self.exit_code = reason, ref, exit_code
        self.fix = fix or words.STAY_ON_YOUR_BRANCH()


class GitRules:
    def __init__(self, scope: RunScope, argv: list[str]) -> None:
        self.scope, self.owned = scope, scope.owned()
        self.command = Command(argv)
        self.git = Caller([scope.git, *self.command.globals])
        self._expand_aliases()

    def _expand_aliases(self) -> None:
        for _ in range(10):
            name = self.command.name
            alias = "" if name in _BUILT_IN else self.git.ask("config", "--get", f"alias.{name}")
            if alias.startswith("!"):  # git puts itself first on such a command's PATH
                self.git.env |= self.scope.tracing()
            if not alias or alias.startswith("!"):
                return
            with suppress(ValueError):
                self.command = Command([*shlex.split(alias), *self.command.args])
                self.git.argv += self.command.globals

    def run(self) -> int:
        command, git, scope = self.command, self.git, self.scope
        top = git.ask("rev-parse", "--show-toplevel")
        is_home = top == scope.worktree and git.ask("rev-parse", "--absolute-git-dir") == scope.git_dir
        is_own = is_home or top in self.owned
        if command.changes_files() and not is_own:
            raise Forbidden(words.NOT_YOUR_WORKTREE(path=top or scope.common_dir))
        if command.changes_what_is_shared():
            raise Forbidden(words.SHARED())
        # Each of these refuses, or names what the command makes, which is the run's own from then on.
        scope.claim([*self._refs(), *self._settings(), *self._remotes(), *self._worktrees(), *self._pushes()])
        if command.runs_commands():
            git.env |= scope.tracing()
        if not is_own:
            return git.run(command.name, *command.args)
        stash = OwnStash(git, scope.name, Path(scope.common_dir))
        if command.name == "stash":
            return stash.run(command)
        args = stash.named_in(command)
        if command.name not in TAKE_IN:
            return git.run(command.name, *args)
        with stash.collecting():  # `--autostash` leaves an entry after a conflict
            return self._with_submodules(Path(top), args)

    def _with_submodules(self, top: Path, args: list[str]) -> int:
        """Merge or rebase, then update the submodules, or the next `git add -A` would undo a merged bump."""
        if not (top / ".gitmodules").exists():
            return self.git.run(self.command.name, *args)
        from mdproto.errors import Problem
        from mdproto.git import submodules, worktrees
        from mdproto.git.repository import Repository

        repo = Repository.find(top)
        before = submodules.pointers(repo)
        code = self.git.run(self.command.name, *args)
        with suppress(Problem, OSError):
            worktrees.update_submodules(repo, before)
        return code

    def _is_own(self, ref: str) -> bool:
        return ref == self.scope.branch or ref in self.owned

    def _is_free(self, ref: str) -> bool:
        return "*" not in ref and not ref.startswith(_NEVER_OWN) and not self.git.ask("show-ref", "--verify", ref)

    def _in_full(self, ref: str) -> str:
        """The full name of `ref`. Empty for a detached HEAD."""
        if ref == "HEAD":
            return self.git.ask("symbolic-ref", "-q", "HEAD")
        if ref.startswith("refs/heads/@{"):
            return self.git.ask("rev-parse", "--symbolic-full-name", ref.removeprefix("refs/heads/"))
        return ref

    def _refs(self) -> Iterator[str]:
        for ref in filter(None, map(self._in_full, self.command.refs())):
            if not self._is_own(ref):
                if not self._is_free(ref):
                    raise Forbidden(words.NOT_YOUR_REF(name=short(ref)), ref)
                yield ref

    def _settings(self) -> Iterator[str]:
        key, value = self.command.setting() or ("", None)
        if not key or f"setting {key.lower()}" in self.owned or self._is_about_its_own(key):
            return
        values = self.git.ask("config", "--get-all", key).splitlines()
        if key.lower() == "core.hookspath" and value not in values:
            # It would switch the PM's hooks off. `npm install` often sets it, and should not fail for that.
            raise Forbidden(words.SHARED(), fix=words.SET_IT_FOR_ONE_COMMAND(), exit_code=0)
        if not values:
            yield f"setting {key.lower()}"
        elif value not in values and not (_LISTS.fullmatch(key) and self.command.has("--add --append")):
            raise Forbidden(words.SHARED(), fix=words.SET_IT_FOR_ONE_COMMAND())

    def _is_about_its_own(self, key: str) -> bool:
        section, _, rest = key.partition(".")
        name = rest.rpartition(".")[0]
        return self._is_own(f"refs/heads/{name}") if section == "branch" else f"{section} {name}" in self.owned

    def _remotes(self) -> Iterator[str]:
        command = self.command
        if command.name != "remote" or len(command.words) < 2:
            return
        verb, name = command.words[:2]
        if verb == "add" and not self.git.ask("remote", "get-url", name):
            yield f"remote {name}"
        elif verb in ("remove", "rm", "rename", "set-url", "set-branches") and f"remote {name}" not in self.owned:
            raise Forbidden(words.SHARED())

    def _place(self, path: str) -> str:
        folders = [after for before, after in zip(self.git.argv, self.git.argv[1:], strict=False) if before == "-C"]
        return os.path.realpath(os.path.join("", *folders, path))

    def _worktrees(self) -> Iterator[str]:
        command = self.command
        verb, paths = command.first_word, list(map(self._place, command.words[1:]))
        if command.name != "worktree":
            return
        if verb == "add" and paths:
            if not os.path.lexists(os.path.join(paths[0], ".git")):
                yield paths[0]
            named_after_it = f"refs/heads/{os.path.basename(paths[0])}"
            if not paths[1:] and not command.has("-b -B -d --detach") and self._is_free(named_after_it):
                yield named_after_it
        elif verb in ("remove", "move", "lock", "unlock") and paths:
            # Git first takes the word for the end of a path, if only one worktree ends so.
            by_name = [path for path in self._listed_worktrees() if path.endswith(f"/{command.words[1]}")]
            if (by_name[0] if len(by_name) == 1 else paths[0]) not in self.owned:
                raise Forbidden(words.NOT_YOUR_WORKTREE(path=command.words[1]))
            yield from paths[1:]
        elif verb == "prune" and not command.has("-n --dry-run"):
            # One of the PM's may be on a disk that is not mounted.
            for path, notes in self._listed_worktrees().items():
                if path not in self.owned and any(note.startswith("prunable") for note in notes):
                    raise Forbidden(words.NOT_YOUR_WORKTREE(path=path))

    def _listed_worktrees(self) -> dict[str, list[str]]:
        blocks = self.git.ask("worktree", "list", "--porcelain", "-z").split("\0\0")
        return {path: notes for path, *notes in (block.removeprefix("worktree ").split("\0") for block in blocks)}

    def _pushes(self) -> Iterator[str]:
        """Refuse a push beyond the run's branches. A dry run tells what it means under the PM's settings."""
        if self.command.name != "push":
            return
        self.git.env = self.scope.free_to_push(self.git.env)
        if self.command.has("-n --dry-run -h --help"):
            return
        args = list(self.command.args)
        args.insert(args.index("--") if "--" in args else len(args), "--verbose")  # a quiet push lists nothing
        trial = self.git.capture("push", "--dry-run", "--porcelain", "--no-verify", *args)
        rows = [line.split("\t") for line in decode(trial.stdout).split("\n") if line[1:2] == "\t"]
        if trial.returncode and not rows:
            sys.stderr.write(trial.stderr.decode(errors="replace"))
            raise SystemExit(trial.returncode)
        for flag, refspec, *_ in rows:
            source, _colon, target = refspec.rpartition(":")
            source = self._in_full(source)
            is_new = flag == "*" and (self._is_own(target) or self._is_free(target))
            to_own = target == self.scope.branch or f"pushed {target}" in self.owned or is_new
            if flag != "=" and not (to_own and (self._is_own(source) or not source.startswith("refs/"))):
                raise Forbidden(words.NOT_YOURS_TO_PUSH(name=short(source if to_own else target)), target)
            if is_new:
                yield f"pushed {target}"


def short(ref: str) -> str:
    return re.sub("^refs/(heads|tags|remotes)/", "", ref)


def main(record: str, *argv: str) -> int:
    scope = RunScope.read(Path(record))
    wording.language = lambda: scope.language
    try:
        return GitRules(scope, list(argv)).run()
    except Forbidden as refused:
        command = shlex.join(["git", *argv])[:200]
        scope.note_refusal(command, refused.ref)
        print(words.REFUSED(command=command, reason=refused.reason, fix=refused.fix), file=sys.stderr)
        return refused.exit_code


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
