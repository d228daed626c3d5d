"""Whose code a command in a worktree gets."""

import json
import shutil
import sys
from pathlib import Path

import pytest

from mdproto.housekeeping.doctor_environment import check_environment
from mdproto.project.project import Project
from mdproto.project.settings import Settings
from mdproto.supervisor.environment.missing import only_in_the_checkout
from mdproto.supervisor.runs.run_environment import RunEnvironment
from mdproto.supervisor.worktrees.worktree import Worktree
from tests.supervisor.team import SUBMIT, kinds
from tests.support import Repo, task

# As setuptools' hook does, it also answers for a submodule that the package's own folder lacks.
FINDER = """
import sys
from importlib.machinery import PathFinder
class Finder:
    @classmethod
    def find_spec(cls, name, path=None, target=None):
        if name.partition(".")[0] in ("calc", "gone"):
            return PathFinder.find_spec(name, [{source!r} + "/calc" * ("." in name)])
sys.meta_path.append(Finder)
"""
CHECK = """
import calc, importlib.util
print(calc.WHOSE, *(importlib.util.find_spec(name) for name in ("calc.old", "gone")))
"""


def python_project(repo, how, venv=".venv"):
    """Returns the variables of the PM's shell."""
    repo.write(".gitignore", "/.venv\n__pycache__\n_version.py\n")
    repo.write("pyproject.toml", '[project]\nname = "calc"\n')
    for path in ("calc/__init__.py", "calc/old.py", "gone.py"):
        repo.write(f"src/{path}", "WHOSE = 'pm'\n")
    repo.commit()
    venv, source = repo.root / venv, str(repo.root / "src")
    repo.run(sys.executable, "-m", "venv", "--without-pip", venv)
    site = next(venv.glob("lib/*/site-packages"))
    (venv / "bin/check").write_text(f"#!/bin/sh\n'''exec' \"{venv}/bin/python\" \"$0\" \"$@\"\n' '''\n{CHECK}")
    (venv / "bin/check").chmod(0o755)
    if how == "pth":
        (site / "calc.pth").write_text(f"{source}\n")
    elif how == "finder":
        (site / "calc_finder.py").write_text(FINDER.format(source=source))
        (site / "calc.pth").write_text("import calc_finder\n")
    elif how == "link":
        (site / "calc").symlink_to(f"{source}/calc")
    elif how == "copy":
        shutil.copytree(f"{source}/calc", site / "calc")
        (info := site / "calc-1.dist-info").mkdir()
        (info / "RECORD").write_text("calc/__init__.py,,\n")
        (info / "direct_url.json").write_text(json.dumps({"url": repo.root.as_uri(), "dir_info": {}}))
    elif how == "egg":
        shutil.copytree(f"{source}/calc", site / "calc")
        (info := site / "calc-1-py3.egg-info").mkdir()
        (info / "installed-files.txt").write_text("../calc/__init__.py\nPKG-INFO\n")
    active = {"VIRTUAL_ENV": str(venv), "PATH": f"{venv}/bin:{repo.env['PATH']}"}
    return active | ({"PYTHONPATH": source} if how == "variable" else {})


def arranged(repo, copies=(), name="T1"):
    worktree = Worktree(Project.at(repo.root), name)
    worktree.open(repo.git("rev-parse", "HEAD"), copies)
    return worktree, RunEnvironment(worktree, Settings())


@pytest.mark.parametrize(
    ("how", "venv", "copies"),
    [
        ("pth", ".venv", ()),
        ("finder", "../elsewhere", ()),
        ("link", ".venv", ()),
        ("variable", ".venv", ()),
        ("finder", ".venv", [".venv"]),
    ],
)
def test_python_imports_the_worktree_and_nothing_that_it_has_deleted(repo, how, venv, copies):
    shell = python_project(repo, how, venv)
    worktree, environment = arranged(repo, copies)
    there = Repo(worktree.path, environment.variables(repo.env | shell))
    there.write("src/calc/__init__.py", "WHOSE = 'task'\n")
    there.git("rm", "-q", "src/calc/old.py", "src/gone.py")
    lines = ["check", f'"{repo.root / venv}/bin/check"'] + ["PYTHONPATH=. check"] * (how != "variable")
    assert {there.run("sh", "-c", line).stdout for line in lines} == {"task None None\n"}
    prefix = there.run("python", "-c", "import sys; print(sys.prefix)").stdout.strip()
    assert (
        Path(prefix) == Path(there.env["VIRTUAL_ENV"]) == (worktree.path / ".venv" if copies else environment.overlay)
    )
    assert repo.run("sh", "-c", "check", env=shell).stdout.startswith("pm ")


def test_with_an_editable_install_a_broken_change_is_refused_and_a_good_one_passes(team):
    shell = python_project(team, "pth")
    team.agent(
        f'[ $RUN = 1 ] && echo "def (" > src/calc/__init__.py || echo "WHOSE = 2" > src/calc/__init__.py; {SUBMIT}'
    )
    team.plan(task("T1"), accept="check")
    tests = [event["outcome"] for event in kinds(team.supervise(env=shell), "ended") if event["kind"] == "test"]
    assert tests == ["failed", "finished"]
    assert "SyntaxError" in team.prompt("T1", 2)
    warning = next(check for check in team.json("doctor", env=shell, code=1)["checks"] if check["check"] == "settings")
    assert ("editable" in warning["message"], "pip install -e ." in warning["fix"]) == (True, True)


@pytest.mark.parametrize(("how", "accept"), [("copy", "check || true"), ("pth", ".venv/bin/check")])
def test_where_only_the_pm_has_the_code_the_task_is_blocked_with_the_setup_to_add(team, how, accept):
    shell = python_project(team, how)
    team.agent(f"echo >> src/gone.py; {SUBMIT}")
    team.plan(task("T1"), accept=accept)
    [blocked] = kinds(team.supervise(env=shell), "blocked")
    assert blocked["message"].endswith('setup: "python3 -m venv .venv && .venv/bin/pip install -e ."')
    assert len(team.runs("T1")) == 1


def test_the_pm_tries_the_tasks_code_and_leaves_its_environment_alone(repo):
    shell = python_project(repo, "pth")
    worktree, environment = arranged(repo, name="T112")
    environment.variables(repo.env | shell)
    repo.write(worktree.path / "src/calc/__init__.py", "WHOSE = 'task'\n")
    repo.write(installed := environment.overlay / "installed by setup", "")
    for env in (shell, {}):  # the second has another Python
        assert repo.mdproto("task", "try", "T112", "--", "check", env=env).stdout.startswith("task ")
    assert installed.exists()


def test_a_copy_that_an_older_pip_installed_is_refused_too(repo):
    shell = python_project(repo, "egg")
    worktree, environment = arranged(repo)
    Repo(worktree.path, environment.variables(repo.env | shell)).run("sh", "-c", "check", code=1)
    assert "is an installed copy" in environment.refused()


def test_scripts_with_no_manifest_install_nothing_into_the_pms_environment(repo):
    shell = python_project(repo, "pth")
    repo.git("rm", "-q", "pyproject.toml")
    repo.commit()
    worktree, environment = arranged(repo)
    there = Repo(worktree.path, environment.variables(repo.env | shell))
    prefix = there.run("python", "-c", "import sys; print(sys.prefix)").stdout.strip()
    assert prefix == there.env["VIRTUAL_ENV"] == str(environment.overlay)


def test_a_failure_is_put_down_to_the_setup_only_if_the_pm_has_what_is_missing(repo, tmp_path):
    repo.write(".gitignore", "venv\n_version.py\ndist\nout\n")
    for path in ("venv/pyvenv.cfg", "venv/bin/pytest", "calc/_version.py", "calc/x.py", "a/x.js", "tools/bin/lint"):
        repo.write(path, "")
    for path in ("a/dist/index.js", "a/out/index.js", tmp_path / "w/a/out/other.js"):
        repo.write(path, "")
    repo.commit()
    worktree = tmp_path / "w"
    expected = {
        "/bin/sh: 1: venv/bin/pytest: not found": "venv/bin/pytest",
        "bash: line 1: ./venv/bin/pytest: No such file or directory": "venv/bin/pytest",
        "/bin/sh: 1: .: cannot open venv/bin/pytest: No such file": "venv/bin/pytest",
        "/bin/sh: 1: venv/bin/tox: not found": None,
        "/bin/sh: 1: tools/bin/lint: not found": None,
        "No module named 'calc._version'": "calc/_version.py",
        "No module named 'calc.x'": None,
        f"Cannot find module '{worktree}/a/dist/index.js'": "a/dist/index.js",
        f"Cannot find module '{worktree}/a/out/index.js'": None,  # the build ran, and did not make it
        f"Cannot find module '{worktree}/a/x.js'": None,
    }
    project = Project.at(repo.root)
    assert {output: only_in_the_checkout(project, worktree, output) for output in expected} == expected


def test_doctor_names_a_test_that_gets_round_the_redirection(repo, tmp_path):
    repo.write(tmp_path / "venv/pyvenv.cfg", "")
    expected = {
        "PYTHONPATH=. {}/bin/pytest": True,
        ". {}/bin/activate; PYTHONPATH=. pytest": True,
        "{}/bin/python -I -m pytest": True,
        "PYTHONPATH=.:$PYTHONPATH {}/bin/pytest": False,
        "{}/bin/pytest": False,
        "PYTHONPATH=. pytest": False,
    }
    for line, warned in expected.items():
        settings = Settings(accept=line.format(tmp_path / "venv"), setup=("true",))
        assert bool(list(check_environment(Project.at(repo.root), [settings]))) == warned, line


def test_copy_does_not_bring_back_a_file_that_the_task_deleted(repo):
    repo.write(".gitignore", "local.ini\n")
    for name in ("base.ini", "local.ini", "untracked-by-the-task.ini"):
        repo.write(f"config/{name}", "")
    repo.commit()
    repo.git("switch", "-qc", "work")
    repo.git("rm", "-q", "config/base.ini", "config/untracked-by-the-task.ini")
    repo.write(".gitignore", "local.ini\nuntracked-*\n")
    commit = repo.commit()
    repo.git("switch", "-q", "main")
    worktree = Worktree(Project.at(repo.root), "test")
    worktree.open_scratch(commit, ["config"])
    assert {path.name for path in worktree.path.glob("config/*")} == {"local.ini", "untracked-by-the-task.ini"}


def node_project(repo):
    repo.write(".gitignore", "node_modules\n")
    repo.write("package.json", "{}")
    repo.write("packages/a/package.json", "{}")
    repo.write("node_modules/left-pad/index.js", "")
    (repo.root / "node_modules/@us").mkdir()
    (repo.root / "node_modules/@us/a").symlink_to(repo.root / "packages/a")
    (repo.root / "node_modules/a").symlink_to("../packages/a")
    repo.commit()


@pytest.mark.parametrize("copies", [["node_modules"], ["node_modules/*"], []])
def test_linked_workspaces_lead_to_the_worktree(repo, copies):
    node_project(repo)
    worktree, environment = arranged(repo, copies)
    if not copies:  # as a setup might
        shutil.copytree(repo.root / "node_modules", worktree.path / "node_modules", symlinks=True)
    assert environment.make_ready() == ""
    assert {(worktree.path / "node_modules" / link).resolve() for link in ("a", "@us/a")} == {
        worktree.path / "packages/a"
    }
    shell = {"NODE_PATH": f"{repo.root}/node_modules", "PATH": f"{repo.root}/node_modules/.bin:{repo.root}/bin:/bin"}
    env = environment.variables(shell)
    assert str(repo.root) not in str(env)
    assert env["PATH"].startswith(f"{worktree.path}/.venv/bin:{worktree.path}/node_modules/.bin:")


def test_a_link_to_the_pms_node_modules_blocks_the_task_before_any_agent_runs(team):
    node_project(team)
    team.agent(SUBMIT)
    team.plan(task("T1"), accept="true", setup=f"ln -s '{team.root}/node_modules' node_modules")
    [blocked] = kinds(team.supervise(), "blocked")
    assert blocked["message"].endswith('setup: ["npm", "install", "--no-package-lock"]')
    assert not team.runs("T1")
    assert (team.root / "node_modules/@us/a").readlink() == team.root / "packages/a"
