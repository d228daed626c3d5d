"""Git's batch processes give the answers that its ordinary commands give, whatever changes meanwhile."""

import psutil
import pytest

from mdproto.git import batch, objects
from mdproto.git.repository import Repository
from mdproto.git.run import GitError
from mdproto.project.project import FOLDERS

PATTERNS = (
    ("refs/heads/",),
    ("refs/heads", "refs/tags", "refs/remotes"),
    ("refs/heads/mdproto/T1",),
    ("refs/heads/mdproto/T",),
    ("refs/remotes/*/mdproto/*", "refs/mdproto/"),
    ("refs/remotes/*/main",),
)
NAMES = ("HEAD", "HEAD^", "main", "refs/heads/mdproto/T1", "v1", "-", "no such", "two\nlines", "HEAD^{tree}")


def answers(repo):
    head = repo.head()
    entries = objects.tree_entries(repo, head, FOLDERS)
    oids = {entry.oid for entry in entries.values()}
    return {
        "commits": [repo.commit_of(name) for name in (*NAMES, head[:12])],
        "hashes": repo.commits_of([head[:12], "0" * 12]),
        "refs": [list(repo.refs(*patterns).items()) for patterns in PATTERNS],
        "subjects": repo.subjects("refs/heads/mdproto/"),
        "entries": list(entries.items()),
        "blobs": (objects.read_blobs(repo, oids), objects.blob_sizes(repo, oids)),
        "trees": (objects.write_tree(repo, head, {next(iter(entries)): None}), objects.empty_tree(repo)),
        "ancestors": [repo.is_ancestor(*pair) for pair in ((head, "main"), (repo.commit_of("main"), head))],
    }


def test_the_answers_follow_every_change_in_every_worktree(repo, tmp_path):
    repo.git("worktree", "add", "-q", "-b", "mdproto/T1", tmp_path / "T1")
    main = Repository.find(repo.root)
    linked = Repository.find_worktree(tmp_path / "T1", main)
    assert vars(linked) == vars(Repository.find(tmp_path / "T1"))
    (tmp_path / "alias").symlink_to(main.common_dir)
    # The same repository by another path, for which no batch is open.
    plain = [Repository(each.root, each.git_dir, tmp_path / "alias") for each in (main, linked)]
    changes = (
        ("commit", "--allow-empty", "-qm", "Second"),
        ("-C", tmp_path / "T1", "commit", "--allow-empty", "-qm", "Work"),
        ("tag", "-am", "One", "v1"),
        ("update-ref", "refs/remotes/origin/mdproto/T1", "mdproto/T1"),
        ("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/mdproto/T1"),
        ("branch", "mdproto/T10"),
        ("gc", "-q", "--prune=now"),
        ("commit", "--amend", "--allow-empty", "-qm", "Amended"),
        ("branch", "-D", "mdproto/T10"),
        ("branch", "分支"),
        ("switch", "-q", "--detach"),
    )
    with batch.kept_open(main.common_dir):
        for change in changes:
            repo.git(*change)
            assert [answers(main), answers(linked)] == list(map(answers, plain)), change
            assert main.branch_ref() == main.maybe("symbolic-ref", "-q", "HEAD")


def test_one_process_answers_and_is_replaced_if_it_dies(repo):
    def processes():
        return [each for each in psutil.Process().children() if "--batch-command" in each.cmdline()]

    main, head = Repository.find(repo.root), repo.git("rev-parse", "HEAD")
    with batch.kept_open(main.common_dir):
        assert [main.head(), main.commit_of("main")] == [head, head]
        (first,) = processes()
        first.kill()
        assert [main.head(), main.head()] == [head, head]
        assert len(processes()) == 1
        assert main.commit_of("@{u}") is None  # git dies of this question
        with pytest.raises(GitError):
            objects.read_blobs(main, ["1" * 40])
    assert processes() == []
