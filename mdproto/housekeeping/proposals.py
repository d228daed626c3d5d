"""What a fresh worktree of this repository would lack: the `copy` and `setup` settings."""

from __future__ import annotations

import glob
import re
import shlex
from pathlib import PurePosixPath
from typing import NamedTuple

from mdproto.git import survey
from mdproto.git.repository import Repository

# For each ecosystem, the first file that is present decides. None of these commands rewrites a tracked file.
_INSTALLERS = (
    {
        "pnpm-lock.yaml": "pnpm install --frozen-lockfile",
        "yarn.lock": "yarn install --frozen-lockfile",
        "bun.lock": "bun install --frozen-lockfile",
        "bun.lockb": "bun install --frozen-lockfile",
        "package-lock.json": "npm ci",
        "package.json": "npm install --no-package-lock",
    },
    {
        "uv.lock": "uv sync --frozen",
        "poetry.lock": "poetry install",
        "pdm.lock": "pdm sync",
        "Pipfile.lock": "pipenv sync --dev",
    },
    {"Gemfile.lock": "bundle install"},
    {"composer.lock": "composer install"},
    {"Cargo.lock": "cargo fetch --locked"},
    {"go.sum": "go mod download"},
)
_NOT_THE_PRODUCT = re.compile(r"\..*|tests?|fixtures|testdata|examples?|samples?|docs?|vendor|third_party|node_modules")
_LOCAL_SETTINGS = re.compile(r"\.env(?:\..+)?|\.dev\.vars|local\.properties")
_DEEPEST = 2


class Setup(NamedTuple):
    argv: list[str]
    programs: list[str]


def files_to_copy(repo: Repository) -> list[str]:
    paths = (path for path in survey.ignored_files(repo) if path.isprintable())
    return [glob.escape(path) for path in paths if _LOCAL_SETTINGS.fullmatch(path.rpartition("/")[2])]


def setup_command(repo: Repository) -> Setup:
    by_folder: dict[tuple[str, ...], set[str]] = {}
    for path in [*survey.tracked_files(repo), *survey.untracked_files(repo)]:
        *folder, name = path.split("/")
        if len(folder) <= _DEEPEST and path.isprintable() and not any(map(_NOT_THE_PRODUCT.fullmatch, folder)):
            by_folder.setdefault(tuple(folder), set()).add(name)
    steps: list[tuple[tuple[str, ...], str]] = []
    for installers in _INSTALLERS:
        served: set[tuple[str, ...]] = set()
        for place, names in sorted(by_folder.items()):
            command = next((command for name, command in installers.items() if name in names), None)
            # A workspace's top installs its members too.
            if command and not any(place[:depth] in served for depth in range(len(place))):
                served.add(place)
                steps.append((place, command))
    programs = list(dict.fromkeys(command.split()[0] for _, command in steps))
    if len(steps) == 1 and not steps[0][0]:
        return Setup(steps[0][1].split(), programs)
    lines = [f"(cd {shlex.quote(f'./{PurePosixPath(*at)}')} && {step})" if at else step for at, step in steps]
    return Setup(["sh", "-c", " && ".join(lines)] if lines else [], programs)
