"""A PM with a project from a registry, who follows the README."""

import os
import re
import shutil
import sys
import tarfile
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.support import BIN, Repo

INSTALLED = Path(__file__).parents[2] / ".real"
BOARD, OVERVIEW, CARD = "collab/board.md", "collab/overview.md", "collab/web-Sam.md"
IGNORED = {".env": "TOKEN=mine\n", "data/samples.csv": "the only copy\n"}
GITIGNORE = ".env\ndata/\n.venv/\nnode_modules/\n__pycache__/\n*.egg-info/\n"
PATIENCE = 600  # seconds: a set-up waits for a registry

_PATH = os.environ.get("PATH", "")
_REGISTRY_VARIABLES = re.compile(r"(pip|npm_config|ssl_cert)_.*|.*_(proxy|ca_bundle|ca_certs)", re.I)


def _registry_settings():
    """The clean environment has another HOME, and pip and npm still have to find their registries."""
    home = Path.home()
    files = {
        "PIP_CONFIG_FILE": Path(os.environ.get("XDG_CONFIG_HOME", home / ".config"), "pip/pip.conf"),
        "NPM_CONFIG_USERCONFIG": home / ".npmrc",
    }
    return (
        {name: str(path) for name, path in files.items() if path.exists()}
        | {"PIP_CACHE_DIR": str(INSTALLED / "cache/pip"), "NPM_CONFIG_CACHE": str(INSTALLED / "cache/npm")}
        | {name: value for name, value in os.environ.items() if _REGISTRY_VARIABLES.fullmatch(name)}
    )


_REGISTRIES = _registry_settings()


def unpack(name, folder):
    archive = next(INSTALLED.glob(f"archives/{name}-*"), None)
    if not archive:
        pytest.fail(f"{name} has not been fetched. Run `make test-real`.")
    with tarfile.open(archive) as tar:
        tar.extraction_filter = getattr(tarfile, "data_filter", None)
        tar.extractall(folder, (m.replace(name=m.name.partition("/")[2]) for m in tar.getmembers() if m.isfile()))


class Work(NamedTuple):
    """What the agent does. The good change comes with a test that the PM's own checkout would fail."""

    accept: str
    source: str
    mistake: tuple[str, str]
    complaint: str  # what the suite says of the mistake
    addition: str
    test: tuple[str, str]


# Run N copies folder N into its worktree, tries the suite as an agent would, and submits whatever it said.
AGENT = """#!/bin/sh
out=$(dirname "$0")
echo >> "$out/runs"; run=$(($(wc -l < "$out/runs")))
cat > "$out/prompt.$run"
exec > "$out/log.$run" 2>&1
{first}
cp -R "$out/$run/." . || exit
{accept}; echo "The suite exited $?"
git add -A && git commit -m "Attempt $run" && mdproto task submit "$MDPROTO_TASK" --test "all is well"
"""


class PM(Repo):
    def __init__(self, folder, project, *programs):
        """As after pipx, `mdproto` is on the PATH without the Python and the pytest that are beside it."""
        vars(self).update(vars(folder))
        self.home = Path(self.env["HOME"])
        self.out = self.home / "agent"
        self.env = self.env | _REGISTRIES | {"PATH": self.env["PATH"].removeprefix(f"{BIN}{os.pathsep}")}
        (self.home / "bin/mdproto").symlink_to(BIN / "mdproto")
        (self.home / "bin/python3").symlink_to(Path(sys.executable).resolve())
        for name in programs:
            found = shutil.which(name, path=_PATH) or pytest.fail(f"{name} is not installed. Run `make test-real`.")
            (self.home / "bin" / name).symlink_to(found)
        unpack(project, self.root)
        for path, text in (IGNORED | {".gitignore": GITIGNORE}).items():
            self.write(path, text)
        self.git("init", "-q")

    def shell(self, line, **options):
        return self.run("sh", "-c", line, timeout=PATIENCE, **options)

    def commit_all(self):
        self.shell("git add -A && git commit -qm Start")

    def work_in_a_virtual_environment(self, *packages):
        self.shell("python3 -m venv .venv")
        venv = self.root / ".venv"
        self.env |= {"VIRTUAL_ENV": str(venv), "PATH": f"{venv / 'bin'}{os.pathsep}{self.env['PATH']}"}
        self.run("python", "-m", "pip", "install", "-q", *packages, timeout=PATIENCE)

    def init(self):
        self.mdproto("init", "--lang", "en", "--role", "web-Sam")

    def setting(self, key):
        found = re.search(rf"^{key}: (.*)", self.read(OVERVIEW), re.M)
        return found and found[1]

    def set(self, key, value, path=OVERVIEW):
        """None takes it out."""
        text = re.sub(rf"^{key}: .*\n", "", self.read(path), flags=re.M)
        self.write(path, text.replace("---\n", f"---\n{key}: {value}\n", 1) if value else text)

    def hire(self, work, first=""):
        source = self.read(work.source)
        assert source.count(work.mistake[0]) == 1
        self.write(self.out / "1" / work.source, source.replace(*work.mistake))
        self.write(self.out / "2" / work.source, source + work.addition)
        self.write(self.out / "2" / work.test[0], work.test[1])
        self.write(self.out / "agent.sh", AGENT.format(first=first, accept=work.accept))
        self.set("accept", work.accept)
        self.set("runner", "command", CARD)
        self.set("command", f"[sh, {self.out / 'agent.sh'}]", CARD)

    def kept(self, name):
        """A prompt or a log of the agent's."""
        return self.read(self.out / name) if (self.out / name).exists() else ""
