"""What a worktree holds beside its commits, and who put it there."""

import pytest

from mdproto.project.project import Project
from mdproto.protocol.vocabulary import ZH
from mdproto.supervisor.worktrees.worktree import WORKED, Workspace
from tests.support import BOARD, Repo

COPIES = [".env", "local.ini", "data"]


@pytest.fixture
def space(repo):
    """After `copy` and a setup, as an agent finds it."""
    repo.write(".gitignore", "lib/\nbuild/\ndist/\n*.csv\n.env\ndata/\nnode_modules/\n.coverage\n")
    for path in ("a.txt", "b.txt", "lock.txt"):
        repo.write(path, "1\n")
    repo.commit()
    for path in (".env", "local.ini", "data/big.bin"):
        repo.write(path, "the PM's\n")
    space = Workspace(Project.at(repo.root), "T1")
    space.open(repo.git("rev-parse", "HEAD"), COPIES)
    inside(repo, space, "echo made | tee made.txt made.csv lock.txt; mkdir many; cd many; touch $(seq 300)")
    space.mark(WORKED)
    return space


def inside(repo, space, script):
    return Repo(space.path, repo.env).run("sh", "-ec", script)


def test_what_copy_and_setup_made_and_what_tools_leave_is_not_left_out(repo, space):
    repo.write(".env", "changed since\n")
    inside(repo, space, "mkdir dist node_modules __pycache__; touch dist/a node_modules/a __pycache__/a .coverage")
    inside(repo, space, f"echo made > made.csv; echo >> {BOARD}")
    assert space.left_out(ZH, COPIES) == ([], [])


def test_what_an_agent_wrote_is_left_out_whatever_hides_it(repo, space):
    repo.git("config", "status.showUntrackedFiles", "no")
    inside(repo, space, "git update-index --assume-unchanged a.txt; git update-index --skip-worktree b.txt")
    uncommitted = ["a.txt", "b.txt", "local.ini", "lock.txt", "many/new", "新.txt"]
    ignored = [".env", "data/new", "src/build/tool.js", "src/lib/util.js"]
    inside(repo, space, f"mkdir -p src/lib src/build; echo work | tee {' '.join(uncommitted + ignored)}")
    index = (space.repo.git_dir / "index").read_bytes()
    assert tuple(map(sorted, space.left_out(ZH, COPIES))) == (uncommitted, ignored)
    assert (space.repo.git_dir / "index").read_bytes() == index
