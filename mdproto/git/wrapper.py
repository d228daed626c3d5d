"""The `git` script that comes first on an agent's PATH, and the config for a git that bypasses it."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from shlex import join, quote
from typing import Any, NamedTuple

from mdproto.git import commands
from mdproto.git.run import _SETTINGS, encode

EXCLUDED = "excluded"  # in a worktree's private folder: what git ignores there, for a run
_CONFIG = "GIT_CONFIG_PARAMETERS"  # as `-c` sets it. Agent CLIs replace GIT_CONFIG_COUNT, or drop GIT_CONFIG_KEY_0
_NO_PUSH = "no-push.config"
_TRACE = "GIT_TRACE2_EVENT"

_SCRIPT = """#!/bin/sh
# Written by mdproto for one run. See docs/worktrees.md.
_m_trace=${trace_name}
[ "$_m_trace" != {trace} ] || unset {trace_name}
# Only mdproto's own calls set all of these.
[ "{own_names}" != {own_values} ] || exec {git} "$@"
case $* in branch | 'branch --show-current' | 'config --get '* | 'remote -v' | 'worktree list'*) exec {git} "$@" ;; esac
_m_name= _m_value= _m_globals=0
for _m_word; do
    case $_m_value$_m_word in
    {with_value}) _m_value=: ;;
    :* | -*) _m_value= ;;
    *) _m_name=$_m_word; break ;;
    esac
    _m_globals=$((_m_globals + 1))
done
case $* in *stash*) _m_name=${{_m_name:+stash}} ;; esac
case $_m_name in '' | {harmless}) exec {git} "$@" ;; esac
_m_place() {{
    _m_all=$#
    for _m_word; do
        [ $(($# - _m_all)) -lt $_m_globals ] || break
        set -- "$@" "$_m_word"
    done
    shift $_m_all
    {git} "$@" rev-parse --path-format=absolute --git-common-dir --git-dir --show-toplevel --symbolic-full-name HEAD
}}
case $(_m_place "$@" 2>/dev/null </dev/null) in
{at_home})
    case $_m_name in
    commit) export {trace_name}="$_m_trace"; exec {git} "$@" ;; # its hooks call git past this wrapper
    checkout | switch) case " $*" in *' -'[!-]* | *' --'[a-z]*) ;; *) exec {git} "$@" ;; esac ;;
    {ordinary}) exec {git} "$@" ;;
    esac ;;
{in_the_project}* | {in_a_submodule}*) ;;
*) exec {git} "$@" ;;
esac
exec {limits} "$@"
"""
# Bash reads this after a login's profile, which may have set the PATH anew.
_LOGIN = '! shopt -q login_shell || PATH={folders}:"$PATH"\n'


class RunScope(NamedTuple):
    """The branch and worktree that a run may change, and the records of what it did with git."""

    name: str
    branch: str  # a full ref
    worktree: str
    git_dir: str
    common_dir: str
    private_dir: str  # which the agent's sandbox lets it write
    folder: str  # where the wrapper is
    git: str
    language: str

    @classmethod
    def read(cls, folder: Path) -> RunScope:
        return cls(*json.loads((folder / "territory.json").read_bytes()))

    def install(self, python: Sequence[str], env: Mapping[str, str], path: Sequence[Path]) -> dict[str, str]:
        """Write the wrapper, and return the variables to add. `path` goes first on the PATH, and includes `folder`."""
        folder = Path(self.folder)
        folder.mkdir(parents=True, exist_ok=True)
        earlier = f". {quote(env['BASH_ENV'])}\n" if os.path.isfile(env.get("BASH_ENV", "")) else ""
        files = {
            "territory.json": json.dumps(self),
            "git": self._script(python),
            "login.sh": earlier + _LOGIN.format(folders=quote(os.pathsep.join(map(str, path)))),
            "run.config": f"[core]\nexcludesFile = {_in_config(self._file(EXCLUDED))}\nlogAllRefUpdates = true\n"
            "[rebase]\nupdateRefs = false\n",
            _NO_PUSH: '[url "/mdproto: a run pushes only with the git on its PATH/"]\npushInsteadOf =\n',
        }
        for name, text in files.items():
            (folder / name).write_bytes(encode(text))
        (folder / "git").chmod(0o755)
        self.forget_calls()
        config = " ".join(filter(None, [env.get(_CONFIG), self._include("run.config"), self._include(_NO_PUSH)]))
        return {_CONFIG: config, "BASH_ENV": str(folder / "login.sh"), **({} if _TRACE in env else self.tracing())}

    def _script(self, python: Sequence[str]) -> str:
        return _SCRIPT.format(
            git=quote(self.git),
            trace_name=_TRACE,
            trace=quote(self.tracing()[_TRACE]),
            own_names=" ".join(f"${name}" for name in _SETTINGS),
            own_values=quote(" ".join(_SETTINGS.values())),
            with_value=" | ".join(sorted(commands.GLOBALS_WITH_VALUE)),
            harmless=" | ".join(sorted(commands.HARMLESS)),
            at_home=quote("\n".join([self.common_dir, self.git_dir, self.worktree, self.branch])),
            ordinary=" | ".join(sorted(commands.CHANGE_FILES | (commands.MOVE_HEAD - commands.TAKE_IN))),
            in_the_project=quote(f"{self.common_dir}\n"),
            in_a_submodule=quote(f"{self.common_dir}/modules/"),
            limits=join([*python, "mdproto.git.limits", self.folder]),
        )

    def _include(self, name: str) -> str:
        """A config entry that includes `name` in this worktree alone, not in repositories that tests make."""
        pattern = re.sub(r"[\\*?\[]", r"\\\g<0>", self.git_dir)
        parts = (f"includeIf.gitdir:{pattern}.path", f"{self.folder}/{name}")
        return "=".join("'" + part.replace("'", "'\\''") + "'" for part in parts)

    def free_to_push(self, env: Mapping[str, str]) -> dict[str, str]:
        return {**env, _CONFIG: env.get(_CONFIG, "").replace(" " + self._include(_NO_PUSH), "")}

    def tracing(self) -> dict[str, str]:
        """Variables that make git log its calls. The wrapper unsets them, except for commits and scripts."""
        return {_TRACE: str(self._file("calls.jsonl")), f"{_TRACE}_BRIEF": "1", f"{_TRACE}_NESTING": "1"}

    def _file(self, name: str) -> Path:
        return Path(self.private_dir, name)

    def _append(self, name: str, rows: Iterable[object]) -> None:
        if text := "".join(json.dumps(row) + "\n" for row in rows):
            with suppress(OSError), self._file(name).open("a") as file:
                file.write(text)

    def _rows(self, name: str) -> Iterator[Any]:
        with suppress(OSError), self._file(name).open(errors="replace") as file:
            for line in file:
                with suppress(ValueError):
                    yield json.loads(line)

    def owned(self) -> set[str]:
        """The refs, worktrees, remotes and settings that the runs in this worktree have made."""
        return set(self._rows("owned.jsonl"))

    def claim(self, names: Iterable[str]) -> None:
        self._append("owned.jsonl", names)

    def note_refusal(self, command: str, ref: str) -> None:
        self._append("refused.jsonl", [(command, ref)])

    def refusals(self) -> dict[str, str]:
        """Each refused command, with the ref that it would have changed."""
        return dict(self._rows("refused.jsonl"))

    def trace(self) -> Iterator[dict[str, Any]]:
        return self._rows("calls.jsonl")

    def forget_calls(self) -> None:
        for name in ("calls.jsonl", "refused.jsonl"):
            self._file(name).unlink(missing_ok=True)


def _in_config(path: Path) -> str:
    return '"' + re.sub(r'[\\"]', r"\\\g<0>", str(path)) + '"'
