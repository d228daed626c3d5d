"""Repositories that are set up in other ways: what works in them, and what is refused before it costs a run."""

import os
import shutil

import pytest

from mdproto.errors import Busy, Problem
from mdproto.git import objects, signatures
from mdproto.project import requirements
from mdproto.project.actor import THE_PM, Actor
from mdproto.project.hooks import installer
from mdproto.project.project import Project
from mdproto.project.verbs.operations import Verbs
from tests.support import CARDS

PATH = os.environ["PATH"]
LEFTHOOK = shutil.which("lefthook")
HOOK = ".git/hooks/reference-transaction"
SIGNING = "git config commit.gpgsign true; git config gpg.format ssh; git config user.signingkey ~/key"
ROT13 = "git config filter.secret.clean 'tr a-z n-za-m'; git config filter.secret.smudge 'tr a-z n-za-m'"


def sh(repo, script):
    repo.run("sh", "-ec", script)


def claim(repo):
    return Verbs(Project.at(repo.root), Actor(("Codex",))).claim("T111")


@pytest.mark.parametrize(
    ("setup", "cause"),
    [
        ("git branch mdproto", "a branch is named mdproto"),
        (f"ssh-keygen -qt ed25519 -N secret -f ~/key; {SIGNING}", "could not sign"),
        ("git sparse-checkout set 协作", "leaves out 进度/README.md"),
        ("echo '* filter=x' > .gitattributes; git config filter.x.required true", "needs the filter x"),
        (f"echo '*.md filter=secret' > .gitattributes; {ROT13}", "through secret"),
        (f"printf '#!/bin/sh\\n! grep mdproto/' > {HOOK}; chmod +x {HOOK}", "hook refuses refs/heads/mdproto/"),
        ("git sparse-checkout set 协作 进度; git config commit.gpgsign no", None),
        (f"echo '*.key filter=secret' > .gitattributes; {ROT13}; git config filter.unused.required true", None),
        (f"printf '#!/bin/sh\\ncat' > {HOOK}; chmod +x {HOOK}", None),
    ],
)
def test_only_what_cannot_work_is_named(repo, setup, cause):
    sh(repo, setup)
    refs = repo.git("for-each-ref")
    found = [problem.message for problem in requirements.problems(Project.at(repo.root))]
    assert [cause in message for message in found] == [True] if cause else not found
    assert repo.git("for-each-ref") == refs


def test_a_verb_does_not_commit_a_board_that_a_filter_would_encrypt(repo):
    sh(repo, f"echo '*.md filter=secret' > .gitattributes; {ROT13}")
    with pytest.raises(Problem, match="through secret"):
        claim(repo)
    assert repo.git("rev-list", "--count", "HEAD") == "1"


def test_commits_that_are_kept_are_signed_and_can_be_read_back(repo):
    sh(repo, f"ssh-keygen -qt ed25519 -N '' -f ~/key; {SIGNING}; git config log.showSignature true")
    sh(repo, 'echo "* $(cat ~/key.pub)" > ~/allowed; git config gpg.ssh.allowedSignersFile ~/allowed')
    commit, git = claim(repo).commit, Project.at(repo.root).repo
    scratch = objects.write_commit(git, "HEAD^{tree}", [commit], "input\n", scratch=True)
    assert git.text("log", "-2", "--format=%G?", scratch) == "N\nG"


def test_a_signer_that_hangs_stops_a_verb_but_not_a_stop_signal(repo, monkeypatch):
    sh(repo, "printf '#!/bin/sh\\nexec sleep 600' > ~/gpg; chmod +x ~/gpg")
    sh(repo, "git config gpg.program ~/gpg; git config commit.gpgsign true")
    monkeypatch.setattr(signatures, "PATIENCE", 0.1)
    with pytest.raises(Busy, match="did not answer"):
        claim(repo)
    assert "in force, but not committed" in Verbs(Project.at(repo.root), THE_PM).stop("Codex", "lunch").summary
    assert ("lunch" in repo.read(CARDS["Codex"]), repo.git("rev-list", "--count", "HEAD")) == (True, "1")


@pytest.mark.real
def test_a_cherry_pick_is_seen_in_a_reftable_repository(repo, monkeypatch):
    monkeypatch.setenv("PATH", PATH)
    repo.env["PATH"] = PATH
    repo.git("refs", "migrate", "--ref-format=reftable")
    sh(repo, "for n in 1 2; do echo $n > f; git add f; git commit -qm $n; done; ! git cherry-pick HEAD~")
    with pytest.raises(Busy, match="a cherry-pick is under way"):
        claim(repo)
    sh(repo, "git cherry-pick --abort; git tag CHERRY_PICK_HEAD")
    assert claim(repo).commit


@pytest.mark.real
def test_lefthook_does_not_evict_our_hooks(repo):
    assert LEFTHOOK
    repo.env["LEFTHOOK_BIN"] = LEFTHOOK
    job = "{hook}:\n  commands:\n    own:\n      run: touch .git/{hook}-ran\n"
    repo.write("lefthook.yml", job.format(hook="pre-commit"))
    repo.run(LEFTHOOK, "install")
    repo.mdproto("hook", "install")
    repo.write("lefthook.yml", repo.read("lefthook.yml") + job.format(hook="commit-msg"))
    sh(repo, "touch -t 203001010000 lefthook.yml; git add -A; git commit -qm 'Lefthook syncs under this commit'")
    assert "Mdproto-Role: PM" in repo.git("log", "-1")
    assert len(list(repo.root.glob(".git/*-ran"))) == 2
    repo.run(LEFTHOOK, "install")
    repo.edit("待领取", "banana")
    assert "unknown-status" in repo.run("git", "commit", "-am", "Bad", code=1).output
    assert installer.problems(Project.at(repo.root)) == []
