"""The main job on published projects: a change that breaks the suite is refused, and a good one lands."""

import socket

import pytest

from tests.real.pm import BOARD, IGNORED, PATIENCE, PM, Work
from tests.support import Background, Repo, until

pytestmark = [pytest.mark.real, pytest.mark.timeout(2 * PATIENCE)]

CACHETOOLS = Work(
    accept="pytest -q",
    source="src/cachetools/keys.py",
    mistake=("    key += tuple(type(v) for v in args)\n", ""),
    complaint="test_typedkey",
    addition='\n\ndef firstkey(first, *args, **kwargs):\n    """Return a short key."""\n    return (first,)\n',
    test=(
        "tests/test_firstkey.py",
        "from cachetools import keys\n\n\ndef test_firstkey():\n    assert keys.firstkey(1, 2) == (1,)\n",
    ),
)
SHELL_QUOTE = Work(
    accept="npm test",
    source="index.js",
    mistake=("}).join(' ');", "}).join(',');"),
    complaint="# fail ",
    addition="\nexports.quoteOne = function (x) { return exports.quote([x]); };\n",
    test=(
        "test/one.js",
        "require('tape')('one', function (t) { t.equal(require('../').quoteOne('a b'), \"'a b'\"); t.end(); });\n",
    ),
)
TINYCSS2 = Work(
    accept="pytest -q",
    source="tinycss2/nth.py",
    mistake=("return parse_end(tokens, 2, 1)", "return parse_end(tokens, 2, 0)"),
    complaint="test_nth",
    addition="\n\ndef is_nth(input):\n    return parse_nth(input) is not None\n",
    test=("tests/test_is_nth.py", "from tinycss2 import nth\n\n\ndef test_is_nth():\n    assert nth.is_nth('odd')\n"),
)
PRE_COMMIT = """repos:
- repo: local
  hooks:
  - {id: no-debugger, name: No debugger, language: pygrep, entry: 'breakpoint\\(', types: [python]}
"""
TRY_THE_HOOK = "echo 'breakpoint()' > debug.py; git add debug.py; git commit -m Debug; git rm -qf debug.py"


@pytest.mark.parametrize("environment", ["proposed", "active", "copied"])
def test_a_python_project_that_is_installed_editable(folder, environment):
    pm = PM(folder, "cachetools")
    pm.commit_all()
    pm.work_in_a_virtual_environment("-e", ".", "pytest")
    pm.init()
    if environment == "proposed":
        assert pm.setting("setup")
    else:
        pm.set("setup", None)
    if environment == "copied":
        pm.set("copy", "[.venv]")
    pm.hire(CACHETOOLS)
    refused_then_landed(pm, CACHETOOLS)
    imported = pm.run("python", "-c", "import cachetools; print(cachetools.__file__)").stdout.strip()
    assert imported == str(pm.root / "src/cachetools/__init__.py")


def test_an_npm_project(folder):
    pm = PM(folder, "shell-quote", "node", "npm")
    pm.shell("npm install --no-audit --no-fund")
    pm.commit_all()
    pm.init()
    pm.hire(SHELL_QUOTE)
    refused_then_landed(pm, SHELL_QUOTE)


def test_a_project_with_a_submodule_signing_and_pre_commit(folder):
    pm = PM(folder, "tinycss2", "ssh-keygen", "pre-commit")
    sign_every_commit(pm)
    make_a_submodule(pm, "tests/css-parsing-tests")
    pm.write(".pre-commit-config.yaml", PRE_COMMIT)
    pm.shell("pre-commit install")
    pm.commit_all()
    pm.work_in_a_virtual_environment("-e", ".[test]")
    pm.init()
    pm.hire(TINYCSS2, first=TRY_THE_HOOK)
    refused_then_landed(pm, TINYCSS2)
    assert "debug.py:1:breakpoint()" in pm.kept("log.1")
    assert [line for line in pm.git("log", "--all", "--format=%G? %s").split("\n") if line[0] != "G"] == []
    assert pm.run("git", "submodule", "status").stdout.startswith(" ")


def refused_then_landed(pm, work):
    supervisor = pm.start("supervise", "--json")
    wait_for(pm, supervisor, "supervising")
    pm.write(BOARD, pm.read(BOARD) + "\n### T1 · Add a small function\n- Status: ready\n- Owner: Sam\n")
    wait_for(pm, supervisor, "submitted")
    assert supervisor.events("refused"), "the change that breaks the suite was let through"
    assert work.complaint in pm.kept("prompt.2")
    # The agent's own tries ran the code of its worktree too.
    assert "The suite exited 1" in pm.kept("log.1")
    assert "The suite exited 0" in pm.kept("log.2")

    review = pm.json("task", "review", "T1")
    assert (review["test"]["result"], review["paths"]) == ("passed", sorted([work.source, work.test[0]]))
    assert review["diff"].strip() in pm.mdproto("task", "review", "T1").stdout
    assert not (pm.root / work.test[0]).exists()
    pm.edit("- Status: submitted", "- Status: approved", BOARD)
    landing = wait_for(pm, supervisor, "landed")["commit"]
    assert changed_lines(pm.git("show", "--format=", landing)) == changed_lines(review["diff"])
    assert pm.read(work.source) == pm.kept(f"2/{work.source}")

    wait_for(pm, supervisor, "audit")
    supervisor.until(lambda: len(supervisor.events("ended")) == len(supervisor.events("started")), PATIENCE)
    pm.mdproto("done")
    assert supervisor.wait() == 0
    assert [event["event"] for event in supervisor.events() if event["needs_pm"]] == ["submitted"], supervisor.output
    pm.shell(work.accept)
    assert {path: pm.read(path) for path in IGNORED} == IGNORED
    assert pm.git("status", "--porcelain") == ""
    assert len(pm.git("worktree", "list").split("\n")) == 1
    pm.mdproto("doctor")


def wait_for(pm, supervisor, kind):
    """Gives up at once if the task is stuck, or the good change is refused too."""

    def story():
        said = [event["message"] for event in supervisor.events()] or [supervisor.output]
        return "\n".join([*said, *(f"The agent's {log}: {pm.kept(log)[-1000:]}" for log in ("log.1", "log.2"))])

    def arrived():
        stuck = any(map(supervisor.events, ("blocked", "cannot-launch", "held"))) or pm.kept("prompt.3")
        assert supervisor.process.poll() is None, story()
        assert not stuck, story()
        return supervisor.events(kind)

    return until(arrived, PATIENCE, story)[0]


def changed_lines(diff):
    return [line for line in diff.split("\n") if line.startswith(("+", "-"))]


def sign_every_commit(pm):
    key, signers = pm.home / "key", pm.home / "signers"
    pm.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key)
    signers.write_text(f"test@example.com {key.with_suffix('.pub').read_text()}")
    settings = {"commit.gpgsign": "true", "gpg.format": "ssh", "user.signingkey": key}
    for name, value in (settings | {"gpg.ssh.allowedSignersFile": signers}).items():
        pm.git("config", name, value)


def make_a_submodule(pm, path):
    """From a server, since git takes a submodule from a local path only when it is told to."""
    upstream = Repo(pm.home / "upstream", pm.env)
    (pm.root / path).rename(upstream.root)
    upstream.git("init", "-q")
    upstream.commit()
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    serve = ["git", "daemon", "--verbose", "--export-all", "--listen=127.0.0.1", f"--port={port}", "--base-path=."]
    pm.started.append(Background(serve, pm.home, pm.env, pm.home / "daemon.log"))
    pm.started[-1].expect("Ready")
    pm.git("submodule", "add", "-q", f"git://127.0.0.1:{port}/upstream", path)
