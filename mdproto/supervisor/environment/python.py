"""Making any Python that a run starts import the worktree's code, and install nothing into the PM's environment."""

from __future__ import annotations

import configparser
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from mdproto.project import storage
from mdproto.supervisor.environment import redirect

MANIFESTS = re.compile(r"pyproject\.toml|setup\.(py|cfg)|.*requirements.*\.txt|Pipfile")
OVERLAY, HOOK = "python-env", "python-hook"  # in the worktree's own git folder

_PTH = "zz-mdproto.pth"  # read last, after what the PM's editable install has set up
_SHEBANG = re.compile(rb"""#!(?:/bin/sh\n'''exec' ["']?(.+?)["']? "\$0" "\$@"\n' '''|"?(/.*/[^ /"\n]+)"?( -\w+)?)\n""")
_PROBE = """
import sys
sys.path[:] = filter(None, sys.path)
import json, os, site, sysconfig
if sys.version_info < (3, 8): sys.exit(1)
if sys.argv[1]:
    import venv
    venv.EnvBuilder(symlinks=True).create(sys.argv[1])
user = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
sites = [path for path in sys.path if path in user + site.getsitepackages()]
scripts = [sysconfig.get_path("scripts"), os.path.dirname(sys.executable)] + [site.getuserbase() + "/bin" for _ in user]
print(json.dumps([os.path.realpath(sys.prefix), sites, scripts]))
"""


class Interpreter(NamedTuple):
    program: str
    prefix: str
    sites: list[str]
    scripts: list[str]


def interpreter(env: Mapping[str, str], cwd: Path, overlay: Path | None = None) -> Interpreter | None:
    """The Python on that PATH. It makes the empty `overlay` while it is asked, which saves starting it twice."""
    if not (program := shutil.which("python3", path=env.get("PATH"))):
        return None
    clean = {name: value for name, value in env.items() if name != "PYTHONPATH"}
    argv = [program, "-c", _PROBE, str(overlay or "")]
    try:
        done = subprocess.run(argv, cwd=cwd, env=clean, stdin=subprocess.DEVNULL, capture_output=True, timeout=30)
        return Interpreter(program, *json.loads(done.stdout.splitlines()[-1]))
    except (OSError, subprocess.TimeoutExpired, ValueError, IndexError, TypeError):
        return None


def make_overlay(overlay: Path, env: Mapping[str, str], worktree: Path) -> Interpreter | None:
    """A virtual environment that sees the packages and scripts of the one on the PATH, and takes all new installs."""
    if (source := source_of(overlay)) and source.program == shutil.which("python3", path=env.get("PATH")):
        return source
    shutil.rmtree(overlay, ignore_errors=True)
    if not (source := interpreter(env, worktree, overlay)):
        return None
    # If `python` is another interpreter than `python3`, the overlay must not hide it.
    plain = shutil.which("python", path=env.get("PATH"))
    if plain and Path(plain).parent != Path(source.program).parent:
        base = (overlay / "bin/python3").resolve()
        for link in list(overlay.glob("bin/python*")):
            link.unlink()
        (overlay / "bin/python3").symlink_to(base)
    _wrap_scripts(overlay, source, env.get("PATH"))
    if (Path(source.prefix) / "conda-meta").is_dir():  # its packages look for libraries under `sys.prefix`
        for library in Path(source.prefix).glob("lib/lib*"):
            (overlay / "lib" / library.name).symlink_to(library)
    storage.write_record(overlay / "mdproto.json", source._asdict())
    return source


def source_of(overlay: Path) -> Interpreter | None:
    """The Python that an existing overlay was made from."""
    record = storage.read_record(overlay / "mdproto.json")
    return Interpreter(**record) if record and (overlay / "bin/python3").exists() else None


def _wrap_scripts(overlay: Path, source: Interpreter, path: str | None) -> None:
    """Give the overlay the PM's scripts, such as `pytest`, run by the overlay's Python."""
    shims = Path(source.program).parent.resolve()  # pyenv and the like
    folders, base = (
        list(dict.fromkeys(Path(each).resolve() for each in source.scripts)),
        (overlay / "bin/python3").resolve(),
    )
    pythons = {str(each) for folder in folders for each in folder.glob("python*") if each.resolve() == base}
    pythons |= {str(Path(source.prefix, "bin", name)) for name in ("python", "python3")}
    for folder in folders:
        is_its_own = redirect.is_environment(str(folder.parent))
        for script in folder.glob("*"):
            wrapper = overlay / "bin" / script.name
            is_python = (header := _header(script)) is not None and _in_its_folder(_python_of(header)) in pythons
            if os.path.lexists(wrapper) or not (is_python or is_its_own):
                continue
            if (found := shutil.which(script.name, path=path)) and Path(found).parent.resolve() in (folder, shims):
                argv = [str(overlay / "bin/python3"), str(script)] if is_python else [str(script)]
                wrapper.write_bytes(os.fsencode(f'#!/bin/sh\nexec {shlex.join(argv)} "$@"\n'))
                wrapper.chmod(0o755)


def _in_its_folder(program: str) -> str:
    """Resolve only the folder: the program may be a link to the interpreter that every environment shares."""
    return str(Path(program).parent.resolve() / Path(program).name)


def _header(script: Path) -> re.Match[bytes] | None:
    with suppress(OSError):
        if script.is_file():
            with script.open("rb") as file:
                return _SHEBANG.match(file.read(2048))
    return None


def _python_of(header: re.Match[bytes]) -> str:
    return os.fsdecode(header[1] or header[2])


def rehome(source: Path, copy: Path) -> None:
    """Point the scripts of a copied virtual environment at the copy."""
    for script in copy.glob("bin/*"):
        if script.is_symlink():
            continue
        header = _header(script)
        if header and (old := Path(_python_of(header))).parent.resolve() == source.resolve() / "bin":
            # Through the shell, since a first line can hold neither a space nor a long path.
            python = re.sub(r'([$`"\\])', r"\\\1", str(copy / "bin" / old.name))
            start = f"#!/bin/sh\n'''exec' \"{python}\" \"$0\" \"$@\"\n' '''\n"
            _replace(script, os.fsencode(start) + script.read_bytes()[header.end() :])
        elif script.name.startswith("activate"):
            _replace(script, script.read_bytes().replace(bytes(source), bytes(copy)))


def _replace(script: Path, text: bytes) -> None:
    mode = script.stat().st_mode
    script.unlink()
    script.write_bytes(text)
    script.chmod(mode)


def write_hook(folder: Path, places: Mapping[str, str], sentences: Mapping[str, str]) -> None:
    """Write `redirect` into `folder` as `sitecustomize`, which any Python runs if the folder is on PYTHONPATH."""
    call = f"start({sys.prefix!a}, **{dict(places, notes=str(folder))!a})"
    chain = 'if __name__ == "sitecustomize":\n    run_the_next_sitecustomize(__file__)'
    _write(folder / "mdproto_redirect.py", f"{Path(redirect.__file__).read_text('utf-8')}\n\n{call}\n{chain}\n")
    _write(folder / "sitecustomize.py", _load(folder, "__name__"))
    for name, sentence in sentences.items():
        _write(folder / f"{name}.txt", sentence)


def _load(folder: Path, name: str) -> str:
    """One line that runs the hook, from its cached bytecode. Before Python 3.8 it does nothing."""
    hook, start = (ascii(str(folder / file)) for file in ("mdproto_redirect.py", "sitecustomize.py"))
    code = f"__import__('importlib.machinery').machinery.SourceFileLoader('hook', {hook}).get_code('hook')"
    run = f"eval({code}, dict(__name__={name}, __file__={start}))"
    return f"import os, sys; sys.version_info >= (3, 8) and os.path.exists({hook}) and {run}\n"


def hook_into(venv: Path, hook: Path, sites: Iterable[str] = ()) -> None:
    """Load the hook from a .pth file too, which is read by `python -I` and whatever PYTHONPATH is."""
    inherited = "".join(f"import site; site.addsitedir({site!a})\n" for site in sites)
    for site in venv.glob("lib/*/site-packages"):
        _write(site / _PTH, inherited + _load(hook, "'hook'"))


def _write(path: Path, text: str) -> None:
    if storage.read_text(path) != text:
        storage.write_text(path, text)


def refusal(hook: Path) -> str:
    """Why the hook refused an import, if it has since `forget_refusal`."""
    return storage.read_text(hook / "refused") or ""


def forget_refusal(hook: Path) -> None:
    (hook / "refused").unlink(missing_ok=True)


def project_name(root: Path) -> str:
    with suppress(ValueError, LookupError, TypeError):
        project = tomllib.loads(storage.read_text(root / "pyproject.toml") or "")
        return redirect.package_key(str((project.get("project") or project["tool"]["poetry"])["name"]))
    with suppress(configparser.Error, KeyError):
        config = configparser.RawConfigParser()
        config.read_string(storage.read_text(root / "setup.cfg") or "")
        return redirect.package_key(config["metadata"]["name"])
    named = re.search(r"""\bname\s*=\s*["']([\w.-]+)["']""", storage.read_text(root / "setup.py") or "")
    return redirect.package_key(named[1]) if named else ""
