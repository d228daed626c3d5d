"""What a worktree holds beside its commits, and who put it there."""

import pytest

from mdproto.project.project import Project
from mdproto.protocol.vocabulary import ZH
from mdproto.supervisor.worktrees.worktree import WORKED, Worktree
from tests.support import BOARD, Repo

COPIES = [".env", "local.ini", "data"]


@pytest.fixture
def worktree(repo):
    """After `copy` and a setup, as an agent finds it."""
    repo.write(".gitignore", "lib/\nbuild/\ndist/\n*.csv\n.env\ndata/\nnode_modules/\n.coverage\n")
    for path in ("a.txt", "b.txt", "lock.txt"):
        repo.write(path, "1\n")
    repo.commit()
    for path in (".env", "local.ini", "data/big.bin"):
        repo.write(path, "the PM's\n")
    worktree = Worktree(Project.at(repo.root), "T1")
    worktree.open(repo.git("rev-parse", "HEAD"), COPIES)
    inside(repo, worktree, "echo made | tee made.txt made.csv lock.txt; mkdir many; cd many; touch $(seq 300)")
    worktree.mark(WORKED)
    return worktree


def inside(repo, worktree, script):
    return Repo(worktree.path, repo.env).run("sh", "-ec", script)


def test_what_copy_and_setup_made_and_what_tools_leave_is_not_left_out(repo, worktree):
    repo.write(".env", "changed since\n")
    inside(repo, worktree, "mkdir dist node_modules __pycache__; touch dist/a node_modules/a __pycache__/a .coverage")
    inside(repo, worktree, f"echo made > made.csv; echo >> {BOARD}")
    assert worktree.left_out(ZH, COPIES) == ([], [])


def test_what_an_agent_wrote_is_left_out_whatever_hides_it(repo, worktree):
    repo.git("config", "status.showUntrackedFiles", "no")
    inside(repo, worktree, "git update-index --assume-unchanged a.txt; git update-index --skip-worktree b.txt")
    uncommitted = ["a.txt", "b.txt", "local.ini", "lock.txt", "many/new", "新.txt"]
    ignored = [".env", "data/new", "src/build/tool.js", "src/lib/util.js"]
    inside(repo, worktree, f"mkdir -p src/lib src/build; echo work | tee {' '.join(uncommitted + ignored)}")
    index = (worktree.repo.git_dir / "index").read_bytes()
    assert tuple(map(sorted, worktree.left_out(ZH, COPIES))) == (uncommitted, ignored)
    assert (worktree.repo.git_dir / "index").read_bytes() == index
