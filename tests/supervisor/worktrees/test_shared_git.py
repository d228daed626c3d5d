"""A run shares the PM's stash, branches, remotes and worktrees."""

import shutil
import subprocess
import time

import pytest

from mdproto.project.project import Project
from mdproto.supervisor.records import run_records
from mdproto.supervisor.records.journal import Journal
from mdproto.supervisor.runs.tools import with_tools
from mdproto.supervisor.worktrees import shared_git
from mdproto.supervisor.worktrees.worktree import WORKED, Worktree
from tests.supervisor.team import SUBMIT, kinds
from tests.support import task


class Run:
    """An agent's environment, without a supervisor. `$GIT` is git itself, and `$PM` the PM's checkout."""

    def __init__(self, repo, tmp_path):
        self.repo, self.remote, self.side = repo, tmp_path / "remote.git", tmp_path.resolve() / "side"
        repo.write("a.txt", "1\n")
        repo.commit()
        repo.git("init", "-q", "--bare", self.remote)
        repo.git("-C", self.remote, "config", "receive.advertisePushOptions", "true")
        repo.git("remote", "add", "origin", self.remote)
        repo.run(
            "sh",
            "-ec",
            "git branch feature; git tag v1; git tag v2; git push -qu origin main feature; git branch private",
        )
        repo.git("worktree", "add", "-q", "--detach", self.side)
        repo.run("sh", "-ec", "git commit -q --allow-empty -m unpushed; echo idea >> a.txt; git stash -q; touch draft")
        repo.write(".env", "secret\n")
        home, tip = Project.at(repo.root), repo.git("rev-parse", "HEAD")
        self.worktree, self.journal, self.events = Worktree(home, "T1"), Journal(home), []
        self.journal.listeners.append(self.events.append)
        self.worktree.open(tip, [".env"])
        facts = {"id": "1-T1", "kind": "work", "role": "Claude1", "tasks": ("T1",), "commit": tip}
        self.manifest = run_records.Manifest(**facts, worktree=self.worktree.path, started=time.time(), started_awake=0)
        places = {"GIT": shutil.which("git"), "PM": str(repo.root), "SIDE": str(self.side)}
        self.env = with_tools(home, self.manifest, repo.env | places)
        self.worktree.mark(WORKED)

    def sh(self, script, code=0):
        done = subprocess.run(
            ["sh", "-ec", script], cwd=self.worktree.path, env=self.env, capture_output=True, text=True
        )
        assert code is None or done.returncode == code, (script, done.stderr)
        return done

    def shared(self):
        here = "git show-ref | grep -v -e mdproto/; git stash list; git status -s; git config -l --local"
        there = f"git -C '{self.remote}' show-ref; git worktree list | grep -v mdproto/T1; ls '{self.side}'"
        return self.repo.run("sh", "-c", f"{here}; {there}").stdout

    def alarms(self):
        folder = run_records.folder(self.worktree.home, self.manifest.id)
        shared_git.report(self.journal, self.worktree, self.manifest, folder, "refs/heads/main")
        return "\n".join(event["message"] for event in self.events if event["needs_pm"])


@pytest.fixture
def run(repo, tmp_path):
    made = Run(repo, tmp_path)
    made.sh("echo work > w.txt; git add -A; git commit -qm work")
    return made


MISTAKES = """git checkout -B main
git switch -Cfeature
git branch -f feature
git branch -D private
git branch -M feature
git update-ref refs/heads/main HEAD
git update-ref -d refs/stash
git fetch . HEAD:feature
git rebase HEAD feature
git rebase --update-refs HEAD~2
git tag -f v1
git -C "$PM" merge mdproto/T1
cd "$PM"; git clean -fd
git --git-dir="$PM/.git" reset --hard HEAD~
git -C "$PM" stash pop
git -C "$SIDE" checkout feature
git worktree remove --force "$SIDE"
git push --all
git push -qf origin HEAD:main
git push origin :feature
git push origin private
git -c push.default=matching push origin
git -c alias.up='push origin' up main
git reflog expire --expire=now --all
git remote set-url origin elsewhere
git config user.name Agent
git config core.filemode false
git config --remove-section remote.origin
git push -oci.no-build origin HEAD:main
git gc --prune=now
git replace HEAD private
git worktree remove side
bash -lc 'git branch -f feature'
git checkout -q feature; git merge mdproto/T1"""


def test_a_run_is_refused_what_is_not_its_own(run):
    before = run.shared()
    for command in MISTAKES.split("\n"):
        assert "mdproto refused" in run.sh(command, code=1).stderr, command
    run.sh("git checkout -q mdproto/T1; git stash; git stash clear; ! git stash pop; ! git stash drop stash@{0}")
    assert "stays as it is" in run.sh("git config core.hooksPath .husky/_").stderr
    assert run.sh("$GIT push origin HEAD:main", code=None).returncode
    assert (run.shared(), run.alarms()) == (before, "")
    assert kinds(run.events, "git-refused")


def test_a_run_has_a_stash_of_its_own(run):
    before = run.shared()
    run.sh("echo one >> a.txt; git stash; echo two > new.txt; git stash push -u -m 'the second'")
    assert run.shared() == before
    assert run.sh("git stash list").stdout.startswith("stash@{0}: On mdproto/T1: the second\nstash@{1}: WIP on")
    assert run.sh("git show stash@{1}:a.txt").stdout == "1\none\n"
    run.sh("git stash pop 1; git stash show -u; git stash apply; git stash drop")
    assert run.sh("git stash list; git status -s").stdout == " M a.txt\n?? new.txt\n"
    assert run.shared() == before


def test_ordinary_work_of_the_run_and_of_the_pm_goes_through_and_raises_no_alarm(run, tmp_path):
    pm = "git stash pop; git commit -qam idea; git push -q; git branch new; git branch -D private; git tag -f v1"
    run.repo.run("sh", "-ec", pm)
    run.sh(
        f"""git switch -qc try; git commit -q --allow-empty -m 'about the stash'; git branch -f try2
        git push -q origin try
        git switch -q -; git merge -q try; git branch -D try try2; git tag mine; git tag -d mine; git fetch -q
        git merge -q --no-edit main; git rebase -q main; git push -qu origin HEAD; git -C "$PM" log -1; git branch -a
        git worktree add -q {tmp_path}/own; git -C {tmp_path}/own commit -q --allow-empty -m x
        git worktree remove own; git worktree prune; git -C "$PM" submodule; git -C "$PM" clean -n
        git config tool.level 1; git config tool.level 2; git config --unset tool.level; git config user.name Test
        echo more >> w.txt; $GIT stash; $GIT stash pop; $GIT checkout -qb past; $GIT commit -qam past
        git init -q {tmp_path}/other; cd {tmp_path}/other; touch .env; git add .env; git commit -qm x
        git checkout -qB main; git init -q --bare ../other.git; git push -q ../other.git main; $GIT stash clear"""
    )
    assert run.alarms() == ""
    assert run.repo.git("ls-tree", "--name-only", "past", ".env", "w.txt") == "w.txt"


def test_what_a_run_does_past_the_wrapper_is_told_and_the_stash_is_put_back(run):
    stash, old = run.repo.git("stash", "list"), run.repo.git("rev-parse", "--short=12", "private")
    run.sh("git rebase -qx 'git tag -d v2' HEAD~")
    run.repo.write(".git/hooks/post-commit", "#!/bin/sh\ngit stash; git stash pop\n")
    (run.repo.root / ".git/hooks/post-commit").chmod(0o755)
    run.sh('git commit --allow-empty -m x; $GIT branch -D private; $GIT tag -f v1 main; $GIT -C "$PM" clean -fq')
    run.sh('$GIT worktree remove "$SIDE"; env -i $GIT branch -f feature')
    alarms = run.alarms()
    assert run.repo.git("stash", "list") == stash
    for words in ("your stash", f"deleted private, which was at {old}", "moved v1", "git clean", "side", "on feature"):
        assert words in alarms
    assert "deleted v2" in alarms


def test_work_that_a_run_put_on_the_branch_is_told_and_stays_the_tasks(team):
    merge = f"{shutil.which('git')} -C '{team.root}' merge -q --no-edit mdproto/T1"
    team.agent(f"echo bad > bad.txt; git add -A; git commit -qm bad; {merge}; {SUBMIT}")
    team.plan(task("T1"))
    assert kinds(team.supervise(), "unapproved")[0]["needs_pm"]
    assert "bad.txt" in team.git("diff", "--name-only", "refs/mdproto/bases/T1", "mdproto/T1")
