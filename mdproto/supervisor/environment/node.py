"""Keeping the links in `node_modules` away from the PM's checkout."""

from __future__ import annotations

import json
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from mdproto.project import storage
from mdproto.supervisor.environment.redirect import in_worktree

MODULES = "node_modules"
_PACKAGES = ("*", "@*/*", ".bin/*", ".pnpm/node_modules/*", ".pnpm/node_modules/@*/*")


def links_to_source(modules: Path, checkout: Path, worktree: Path) -> Iterator[tuple[Path, Path]]:
    """Each link that leads to the checkout's own code, and where the worktree has that code."""
    for link in (path for pattern in _PACKAGES for path in modules.glob(pattern) if path.is_symlink()):
        if ours := in_worktree(os.path.realpath(link), str(checkout), str(worktree)):
            yield link, Path(ours)


def relink(checkout: Path, worktree: Path, packages: Sequence[Path]) -> Path | None:
    """Point the worktree's links at its own code. Returns one that is in the PM's `node_modules`, and so cannot be."""
    for package in packages:
        for link, ours in links_to_source(package / MODULES, checkout, worktree):
            if not link.parent.resolve().is_relative_to(worktree):
                return link
            link.unlink()
            link.symlink_to(os.path.relpath(ours, link.parent.resolve()))
    return None


def rehome(script: Path, checkout: Path, worktree: Path) -> None:
    """Point a copied script at the worktree: pnpm writes the full path of `node_modules` into each one in `.bin`."""
    if os.access(script, os.W_OK) and script.stat().st_size < 64_000:
        old, new = (bytes(root) + b"/" for root in (checkout, worktree))
        if old in (text := script.read_bytes()):
            script.write_bytes(text.replace(old, new))


def copied_package(worktree: Path, packages: Sequence[Path]) -> Path | None:
    """A `file:` dependency on a folder of the project, which its installer copied and did not link."""
    for package in packages:
        manifest = _manifest(package)
        for name, wanted in (_table(manifest, "dependencies") | _table(manifest, "devDependencies")).items():
            source, installed = package / str(wanted).removeprefix("file:"), package / MODULES / name
            if str(wanted).startswith("file:") and source.resolve() in packages and installed.is_dir():
                real = installed.resolve()
                if MODULES in real.parts or not real.is_relative_to(worktree):
                    return installed
    return None


def link_commands(folder: Path, checkout: Path, worktree: Path, packages: Sequence[Path], path: str) -> bool:
    """Put the worktree's commands in `folder`, where `npm link` has put the checkout's on the PATH."""
    shutil.rmtree(folder, ignore_errors=True)
    for manifest in map(_manifest, packages):
        names = [str(manifest.get("name"))] if isinstance(manifest.get("bin"), str) else _table(manifest, "bin")
        for name in {name.rpartition("/")[2] for name in names}:
            found = shutil.which(name, path=path)
            if found and (ours := in_worktree(os.path.realpath(found), str(checkout), str(worktree))):
                folder.mkdir(exist_ok=True)
                with suppress(FileExistsError):
                    (folder / name).symlink_to(ours)
    return folder.exists()


def _manifest(package: Path) -> dict[str, Any]:
    with suppress(ValueError, OSError):
        if isinstance(found := json.loads(storage.read_text(package / "package.json") or ""), dict):
            return found
    return {}


def _table(manifest: dict[str, Any], key: str) -> dict[str, Any]:
    return found if isinstance(found := manifest.get(key), dict) else {}
