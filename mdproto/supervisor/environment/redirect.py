"""Inside a run's Python: what would be imported from the PM's checkout comes from the worktree.

The project's own interpreter runs a copy of this file as it starts. So it imports nothing of mdproto, little of
anything else, and keeps to Python 3.8.
"""

from __future__ import annotations

import os
import sys
from importlib.machinery import BuiltinImporter, FrozenImporter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from importlib.machinery import ModuleSpec
    from typing import Any

_SITES = ("site-packages", "dist-packages")
_ENVIRONMENT_SIGNS = ("pyvenv.cfg", "conda-meta")


def is_within(path: str, folder: str) -> bool:
    return (path + os.sep).startswith(folder.rstrip(os.sep) + os.sep)


def in_worktree(path: str, checkout: str, worktree: str) -> str | None:
    """Where the worktree has this path of the checkout. None if it is no part of the project's own code."""
    if not is_within(path, checkout) or is_within(path, worktree):
        return None
    parts = [part for part in path[len(checkout) :].split(os.sep) if part]
    if any(part in (*_SITES, "node_modules") for part in parts):
        return None
    # A hidden folder that only the checkout has holds tools, such as `.tox`.
    if parts and parts[0].startswith(".") and not os.path.isdir(os.path.join(worktree, parts[0])):
        return None
    folders = (os.path.join(checkout, *parts[: depth + 1]) for depth in range(len(parts)))
    return None if any(map(is_environment, folders)) else os.path.join(worktree, *parts)


def is_environment(folder: str) -> bool:
    return any(os.path.exists(os.path.join(folder, sign)) for sign in _ENVIRONMENT_SIGNS)


def package_key(name: str) -> str:
    return name.lower().replace("-", "_").replace(".", "_")


def installed_from(info: str) -> tuple[str, bool]:
    """The folder that the package with this `.dist-info` was installed from, if any, and whether it is editable."""
    try:
        with open(os.path.join(info, "direct_url.json"), "rb") as file:
            text = file.read()
        import json
        from urllib.parse import unquote, urlsplit

        record = json.loads(text)
        return os.path.realpath(unquote(urlsplit(record["url"]).path)), bool(record["dir_info"].get("editable"))
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return "", False


def packages_in(site: str) -> Iterator[tuple[str, str]]:
    """Each package's key, and its `.dist-info` or `.egg-info` folder."""
    for name in _names(site):
        if name.endswith((".dist-info", ".egg-info")):
            yield package_key(name.partition("-")[0]), os.path.join(site, name)


def _names(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


class Redirect:
    def __init__(self, checkout: str, worktree: str, overlay: str, shared: str, name: str, notes: str) -> None:
        """`shared` is the prefix of the PM's environment, and `name` the project's. Refusals go into `notes`."""
        self.checkouts, self.worktree, self.notes = [checkout], worktree, notes
        self.own, prefix = (worktree, overlay), os.path.realpath(sys.prefix)
        self.is_shared = prefix == shared
        # A tool's own environment may hold a release of this very project.
        self.name = name if self.is_shared or self._is_own(prefix) else ""
        self._real: dict[str, str] = {}
        self._copies: dict[str, set[str]] = {}

    def _is_own(self, path: str) -> bool:
        return any(is_within(path, folder) for folder in self.own)

    def install(self) -> None:
        for site in [entry for entry in sys.path if self.name and entry.endswith(_SITES)]:
            for key, info in packages_in(site):
                source, editable = installed_from(info) if key == self.name else ("", False)
                if editable and not self._is_own(source) and not is_within(source, self.checkouts[0]):
                    self.checkouts.append(source)  # another clone of the project
        moved = [(entry, self._moved(entry)) for entry in sys.path if os.path.isabs(entry)]
        # An old kind of editable install keeps its metadata beside the source. No module is loaded from there.
        last = [old for old, new in moved if new and (not os.path.exists(new) or _has_metadata(old))]
        sys.path[:] = dict.fromkeys([*(dict(moved).get(entry) or entry for entry in sys.path), *last])
        for module in list(sys.modules.values()):  # namespace packages that a .pth file made
            if isinstance(paths := getattr(module, "__dict__", {}).get("__path__"), list):
                paths[:] = [self._moved(path) or path for path in paths]
        for finder in sys.meta_path:
            self._watch(finder)

    def _watch(self, finder: Any) -> None:
        """Patch the finder in place, since other code looks for this very object in `sys.meta_path`."""
        own = getattr(finder, "__dict__", None)
        if own is None or finder in (BuiltinImporter, FrozenImporter) or not hasattr(finder, "find_spec"):
            return
        if own.get("_mdproto_worktree") != self.worktree:
            finder._mdproto_worktree = self.worktree
            if isinstance(method := own.get("find_spec"), classmethod):
                finder.find_spec = classmethod(self._checked(method.__func__))
            else:
                finder.find_spec = self._checked(finder.find_spec)

    def _checked(self, find: Callable[..., ModuleSpec | None]) -> Callable[..., ModuleSpec | None]:
        def find_spec(*args: Any, **options: Any) -> ModuleSpec | None:
            spec = find(*args, **options)
            return spec and self._ours(spec)

        return find_spec

    def _ours(self, spec: ModuleSpec) -> ModuleSpec | None:
        if not spec.origin or not os.path.isabs(spec.origin):
            folders = {path: self._moved(path) for path in _folders_of(spec)}
            if not any(folders.values()):
                return spec
            kept = [new or old for old, new in folders.items() if not new or os.path.isdir(new)]
            spec.submodule_search_locations = list(dict.fromkeys(kept))
            return spec if kept else None
        if not (moved := self._moved(spec.origin)):
            self._refuse_what_is_not_ours(spec.name, spec.origin)
            return spec
        from importlib.util import spec_from_file_location

        # The task may have turned a module into a package, or deleted it.
        stem = os.path.dirname(moved) if os.path.basename(moved) == "__init__.py" else os.path.splitext(moved)[0]
        found = next(filter(os.path.isfile, (os.path.join(stem, "__init__.py"), moved, f"{stem}.py")), None)
        return spec_from_file_location(spec.name, found) if found else None

    def _moved(self, path: str) -> str | None:
        folder, name = os.path.split(path)
        if folder not in self._real:
            self._real[folder] = os.path.realpath(folder)
        real = os.path.realpath(path) if os.path.islink(path) else os.path.join(self._real[folder], name)
        return next(filter(None, (in_worktree(real, each, self.worktree) for each in self.checkouts)), None)

    def _refuse_what_is_not_ours(self, module: str, origin: str) -> None:
        if module == "pip._internal.commands.install" and self.is_shared and _installs_from(self.worktree):
            self._refuse("shared", sys.prefix)
        for name in _SITES:
            before, found, inner = origin.rpartition(f"{os.sep}{name}{os.sep}")
            if found and inner in self._copied_files(before + os.sep + name):
                self._refuse("copy", origin)

    def _refuse(self, why: str, path: str) -> None:
        try:
            with open(os.path.join(self.notes, f"{why}.txt"), "rb") as file:
                sentence = file.read().decode(errors="replace").replace("\0", path)
            with open(os.path.join(self.notes, "refused"), "wb") as note:
                note.write(sentence.encode(errors="replace"))
        except OSError:
            sentence = f"{path} is not this worktree's"
        raise ImportError(f"mdproto: {sentence}")

    def _copied_files(self, site: str) -> set[str]:
        """The files in `site` that are copies of this project, installed from somewhere other than the worktree."""
        if site not in self._copies:
            found = self._copies[site] = set()
            for key, info in packages_in(site):
                source, editable = installed_from(info)
                is_namesake = key == self.name and not self._is_own(source) and not self._is_own(site)
                if is_namesake or (source and self._moved(source)):
                    found.update(path for path in _files_of(info) if not editable or path.endswith(".so"))
        return self._copies[site]


def _folders_of(spec: ModuleSpec) -> list[str]:
    paths = spec.submodule_search_locations
    # To iterate over a namespace's path would look for its parent, which may not be imported yet.
    return [path for path in getattr(paths, "_path", paths) or () if os.path.isabs(path)]


def _has_metadata(folder: str) -> bool:
    return any(name.endswith(".egg-info") for name in _names(folder))


def _files_of(info: str) -> list[str]:
    """An installed package's files, relative to site-packages. Older pips list them from inside an `.egg-info`."""
    name = "installed-files.txt" if info.endswith(".egg-info") else "RECORD"
    try:
        with open(os.path.join(info, name), encoding="utf-8", errors="replace") as record:
            paths = [line.rstrip().partition(",")[0] for line in record]
    except OSError:
        return []
    return paths if name == "RECORD" else [path[3:] for path in paths if path.startswith("../")]


def _installs_from(worktree: str) -> bool:
    places = (word.rpartition("=")[2].partition("[")[0] for word in sys.argv[1:])
    folders = [place[2:] if place.startswith("-e") else place for place in places if "." in place or "/" in place]
    return any(os.path.isdir(place) and is_within(os.path.realpath(place), worktree) for place in folders)


def start(mdproto: str, **places: str) -> None:
    """Redirect imports, except in mdproto itself, which runs from the prefix `mdproto` and has to keep working."""
    argv = getattr(sys, "orig_argv", [])
    is_a_verb = argv[1:4] == ["-P", "-m", "mdproto"] or [os.path.basename(word) for word in argv[1:2]] == ["mdproto"]
    if not (is_a_verb and sys.prefix == mdproto):
        Redirect(**places).install()


def run_the_next_sitecustomize(ours: str) -> None:
    """Run the system's own `sitecustomize`, which ours hides."""
    from importlib.machinery import PathFinder

    folder = os.path.dirname(ours)
    later = sys.path[sys.path.index(folder) + 1 :] if folder in sys.path else []
    if (spec := PathFinder.find_spec("sitecustomize", later)) and spec.loader:
        from importlib.util import module_from_spec

        sys.modules["sitecustomize"] = module = module_from_spec(spec)
        spec.loader.exec_module(module)
