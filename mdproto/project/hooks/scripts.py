"""The shell that `hook install` writes. None of it is tracked, so it may name this machine's paths."""

from __future__ import annotations

import os
import re
import sys
from pathlib import Path
from shlex import join, quote

from mdproto.wording import hooks as words

MARK = "# Written by `mdproto hook install`."
KEPT_FOLDER = "hooks.before-mdproto"
GUARD = "post-index-change"  # git runs it just before a commit's own hooks, and lefthook leaves it alone

_HEADER = f"#!/bin/sh\n{MARK} `mdproto hook uninstall` undoes it."
_CALLS = {
    "pre-commit": "check --staged",
    "commit-msg": 'hook commit-msg "$1"',
    "pre-receive": "hook pre-receive",
}
_FOUND_AT = re.compile(r"^# mdproto: (.*)$", re.M)


def _installed() -> list[str]:
    """The command that runs this mdproto, with no virtual environment on the PATH."""
    for script in (Path(sys.executable).with_name("mdproto"), Path(sys.argv[0]).absolute()):
        if script.name == "mdproto" and script.is_file():
            return [str(script)]
    return [sys.executable, "-P", "-m", "mdproto"]


def _find(otherwise: str) -> str:
    """Shell that defines `run`."""
    command = _installed()
    here = f'[ -x {quote(command[0])} ] && [ -x {quote(sys.executable)} ]; then run() {{ {join(command)} "$@"; }}'
    return f'if {here}\nelif command -v mdproto >/dev/null; then run() {{ mdproto "$@"; }}\nelse {otherwise}\nfi'


def forward(name: str, earlier: str) -> str:
    return "\n".join([_HEADER, earlier, f'[ ! -x "$earlier/{name}" ] || exec "$earlier/{name}" "$@"', ""])


def hook(name: str, earlier: str, *, guarded: bool = False) -> str:
    """`earlier` is shell that sets `$earlier` to the folder of the hooks that were there before."""
    lines, feed = [_HEADER, earlier], ""
    if name == "pre-receive":
        lines.append("updates=$(cat)")
        feed = "printf '%s\\n' \"$updates\" | "
    # The earlier hook goes first, so that what a formatter stages is judged too.
    lines.append(f'[ ! -x "$earlier/{name}" ] || {feed}"$earlier/{name}" "$@" || exit')
    if name == "pre-receive":
        # Leases and task branches are not judged, and a fleet pushes them all the time.
        lines.append(f"{feed}grep ' refs/heads/' | grep -qv ' refs/heads/mdproto/' || exit 0")
    program = _installed()[0]
    lines.append(f"# mdproto: {' '.join(program.splitlines())}")
    gone = words.CANNOT_FIND_MDPROTO(program="%s") + "\\n" + words.INSTALL_OR_DELETE(hook="%s") + "\\n"
    lines.append(_find(f'printf {quote(gone)} {quote(program)} "$0" >&2; exit 1'))
    if guarded:
        lines.append(_put_back())
    return "\n".join([*lines, f"{feed}run {_CALLS[name]}", ""])


def guard() -> str:
    return "\n".join([_HEADER, _find("exit 0"), _put_back(), ""])


def _put_back() -> str:
    """Shell that installs our hooks again after lefthook has replaced them, and renamed them NAME.old."""
    evicted = f'grep -qsF {quote(MARK)} "${{0%/*}}/pre-commit.old" "${{0%/*}}/commit-msg.old"'
    return f"if {evicted}; then run hook install >/dev/null || :; fi"


def kept_beside() -> str:
    return f'earlier="$(dirname "$0")/../{KEPT_FOLDER}"'


def configured_besides(ours: Path) -> str:
    """Shell that finds the user's hooks folder at each run, since husky sets core.hooksPath again and again."""
    return (
        f"earlier=$(git config --type=path --get-all core.hooksPath | grep -vxF {quote(str(ours))} | tail -n 1)\n"
        '[ -n "$earlier" ] || earlier="$(git rev-parse --git-common-dir)/hooks"'
    )


def merge_driver() -> str:
    # With mdproto gone, git's own merge is better than a conflict that shows one side alone.
    find = _find("exec git merge-file -L ours -L base -L theirs \0A \0O \0B")
    return find.replace("%", "%%").replace("\0", "%").replace("\n", "; ") + "; run merge-driver -- %O %A %B %L %P"


def lost_program(script: str) -> str | None:
    """The mdproto that a hook of ours names, if it is no longer there."""
    named = _FOUND_AT.search(script)
    return named[1] if named and not os.access(named[1], os.X_OK) else None
