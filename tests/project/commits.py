"""Edits and commits that the tests of hooks, merges and history share."""

from tests.support import BOARD, CARDS

T111_READY = "- 状态: 待领取\n- 负责: Codex"
T112_WORKING = "- 状态: 进行中\n- 负责: Claude1"
T113_DRAFT = "- 状态: 草稿"


def move_t111(repo, state):
    repo.edit(T111_READY, f"- 状态: {state}\n- 负责: Codex")


def dispatch_t113(repo):
    repo.edit(T113_DRAFT, "- 状态: 待领取")


def append(repo, text, path=BOARD):
    repo.write(path, repo.read(path) + text)


def note(repo, role, text):
    append(repo, f"- {text}\n", CARDS[role])


def submit_t111(repo, commit):
    block = f"- 提交:\n    时间: 2026-05-13 14:30\n    作者: Codex\n    commit: {commit}\n    工件: a\n    自测: ok\n"
    move_t111(repo, "提交")
    repo.edit("apps/api/posts/**\n", f"apps/api/posts/**\n{block}")


def git_as(repo, role, *args, code=0, env=None, **options):
    """Run git through the hooks, and return all that it printed."""
    return repo.run("git", *args, code=code, env={"MDPROTO_ROLE": role} | (env or {}), **options).output


def trailer(repo, key="Mdproto-Role", **options):
    return repo.git("log", "-1", f"--format=%(trailers:key={key},valueonly)", **options)


def script(repo, path, body):
    repo.write(path, f"#!/bin/sh\n{body}\n")
    (repo.root / path).chmod(0o755)


def rules(report):
    return [finding["rule"] for finding in report["findings"]]
