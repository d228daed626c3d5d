import getpass

import pytest

from tests.project.commits import dispatch_t113, move_t111, script
from tests.support import Repo


@pytest.fixture
def server(repo):
    bare = Repo(repo.root.parent / "服务器 repo.git", repo.env)
    repo.git("clone", "-q", "--bare", ".", bare.root)
    repo.git("remote", "add", "origin", bare.root)
    script(bare, "hooks/pre-receive", "cat >>seen")
    bare.mdproto("hook", "install", "--server")
    return bare


def push(repo, *args, code=0, **env):
    return repo.run("git", "push", "origin", *args, code=code, env=env).output


def test_every_pushed_commit_is_judged_and_a_task_branch_only_when_it_reaches_another(repo, server):
    dispatch_t113(repo)
    legal = repo.commit()
    push(repo, "main")
    assert f"{legal} refs/heads/main" in server.read("seen")
    move_t111(repo, "通过")
    wrong = repo.commit(role="Codex")
    repo.commit("On top")
    push(repo, "HEAD:refs/heads/mdproto/T111", "HEAD:refs/mdproto/retired/T111", "HEAD:refs/tags/v1")
    for branch in ("main", "new"):
        said = push(repo, f"HEAD:refs/heads/{branch}", code=1)
        assert f"{wrong[:7]} 协作/任务板.md:13: error pm-only" in said
    assert server.git("rev-parse", "main") == legal


def test_a_merge_is_judged_in_quarantine(repo, server):
    repo.git("checkout", "-qb", "side")
    dispatch_t113(repo)
    repo.commit()
    repo.git("checkout", "-q", "main")
    move_t111(repo, "进行中")
    repo.commit(role="Codex")
    repo.git("merge", "--no-commit", "side")
    repo.commit(role="Codex")
    push(repo, "main")


def test_the_boards_branch_cannot_be_rewritten_or_deleted_and_others_can(repo, server):
    repo.commit()
    push(repo, "main", "main:side")
    assert "would rewrite main" in push(repo, "+main~:main", code=1)
    assert "may not be deleted" in push(repo, ":main", code=1)
    push(repo, "+main~:side")
    server.mdproto("hook", "uninstall", "--server")
    push(repo, "+main~:main")


def test_a_login_can_be_limited_to_its_roles(repo, server):
    server.git("config", "mdproto.bot.roles", "codex, Claude2")
    server.git("config", f"mdproto.{getpass.getuser()}.roles", "*")
    move_t111(repo, "进行中")
    repo.commit(role="Codex")
    assert "Its roles are: none" in push(repo, "main", code=1, GL_USERNAME="guest")
    push(repo, "main", REMOTE_USER="bot")
    repo.write("apps/web/a", "a")
    repo.git("add", "-A")
    repo.git("commit", "-qm", "Unsigned")
    dispatch_t113(repo)
    repo.commit(role="PM")
    said = push(repo, "main", code=1, MDPROTO_LOGIN="bot")
    assert "is signed PM, which the login bot may not push" in said
    assert "forbidden-path" in said
    push(repo, "main")
