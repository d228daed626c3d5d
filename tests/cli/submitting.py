"""Boards with submissions of real commits."""

from mdproto.project.project import Project
from mdproto.project.run_context import RunContext
from mdproto.project.submissions import submission_records
from mdproto.protocol.facts import Run
from tests.support import BOARD, board, task


def submit(repo, task_id, path=None, text="work\n"):
    """Submit one more commit on the task's own branch, as a supervised task has."""
    branch = f"mdproto/{task_id}"
    if not repo.git("branch", "--list", branch):
        repo.git("branch", branch)
        repo.git("update-ref", f"refs/mdproto/bases/{task_id}", "HEAD")
    repo.git("checkout", "-q", branch)
    repo.write(path or f"{task_id}.txt", text)
    commit = repo.commit("Work", "Claude1")
    repo.git("checkout", "-q", "main")
    repo.mdproto("task", "submit", task_id, "--test", "ok", "--commit", commit, "--as", "Claude1")
    return commit[:12]


def three_tasks(repo):
    """T1 depends on T3. All three are submitted, and T4 and T5 are drafts."""
    started = [task("T1", "进行中", "Claude1", "- 依赖: T3"), task("T2", "进行中"), task("T3", "进行中")]
    repo.write(BOARD, board(*started, task("T4", "草稿"), task("T5", "草稿")))
    repo.commit()
    return {key: submit(repo, key) for key in ("T1", "T2", "T3")}


def states(repo, revision="HEAD"):
    return [repo.state(key, revision) for key in ("T1", "T2", "T3")]


def verdict(repo, task_id):
    return submission_records.read(Project.at(repo.root).code, task_id).verdict


def start_a_review(repo, *tasks):
    run = Run(tasks, "review")
    context = RunContext(repo.root / ".git/mdproto", repo.root, repo.root, "PM", "r1", run, "refs/heads/main")
    context.write()
    return context
