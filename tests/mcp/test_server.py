"""`mdproto mcp` under the SDK's client: as a real process where its start matters, and else in this one."""

import json
import subprocess
from contextlib import contextmanager

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from mdproto.mcp.registry import Registry
from mdproto.mcp.server import make_server
from mdproto.project.run_context import RunContext
from mdproto.protocol.facts import Run
from tests.in_process import run_in_process
from tests.support import BIN, CARDS, OVERVIEW, board, sample, task

READ_ONLY = {"status", "task_list", "task_show", "log", "check", "wait"}


class Agent:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def tools(self):
        return {tool.name: tool for tool in self.portal.call(self.client.list_tools).tools}

    def start(self, name, /, **arguments):
        return self.portal.start_task_soon(self.client.call_tool, name, arguments)

    def call(self, name, /, **arguments):
        result = self.start(name, **arguments).result(60)
        assert not result.is_error, result.content
        assert json.loads(result.content[0].text) == result.structured_content
        return result.structured_content

    def refused(self, name, /, **arguments):
        result = self.start(name, **arguments).result(60)
        assert result.is_error, result.content
        return result.content[0].text


@contextmanager
def connected(repo, *flags, env=None, cwd=None, mode="auto"):
    command = {"command": str(BIN / "mdproto"), "args": ["mcp", *map(str, flags)]}
    server = StdioServerParameters(**command, cwd=cwd or repo.root, env=repo.env | (env or {}))
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server, mode=mode)) as client:
        yield Agent(portal, client)


@contextmanager
def in_process(folder, role=None):
    server = make_server(folder, role, read_only=False)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:
        yield Agent(portal, client)


@pytest.fixture
def repo(repo):
    return run_in_process(repo)


def test_an_agent_waits_claims_and_submits_in_its_own_name(repo):
    repo.write("协作/任务板.md", board(task("T1", "草稿", "Codex"), task("T2")))
    repo.commit()
    with connected(repo, env={"MDPROTO_ROLE": "codex"}, mode="legacy") as agent:
        assert agent.call("wait", timeout=0)["result"] == "timeout"
        waiting = agent.start("wait")
        assert agent.call("status")["you"] == ["Codex"]
        assert not waiting.done()
        repo.mdproto("task", "dispatch", "T1")
        assert [row["id"] for row in waiting.result(60).structured_content["tasks"]] == ["T1"]

        claims = [agent.start("task_claim", id="t1") for _ in range(3)]
        assert sorted(claim.result(60).is_error for claim in claims) == [False, True, True]
        agent.call("note", text="记住 <!-- 这个")
        agent.call("task_ask", id="T1", text="要分页吗")
        repo.write("apps/api/a.py", "")
        work = repo.commit(role="Codex")
        repo.write("forgotten.py", "")
        assert agent.call("task_submit", id="T1", test="通过")["uncommitted"] == ["forgotten.py"]

        assert agent.call("task_show", id="T1")["submissions"][0]["commit"] == work[:12]
        assert agent.call("log", id="T1")["moves"] == repo.json("log", "T1")
        assert agent.call("task_list")["tasks"] == repo.json("task", "list")
        assert [row["id"] for row in agent.call("task_list", status="提交", owner="codex")["tasks"]] == ["T1"]
        page = agent.call("task_list", offset=1, limit=1)
        assert (page["total"], [row["id"] for row in page["tasks"]]) == (2, ["T2"])
        repo.mdproto("stop", "Codex", "下班")
        assert agent.call("wait")["reason"] == "STOP_NOW: 下班"
    assert "Mdproto-Role: Codex" in repo.git("log", "-1", "--format=%B", "HEAD~")
    assert "记住" in repo.read(CARDS["Codex"])


def test_a_refusal_is_a_tool_error_with_the_fix_and_changes_nothing(repo):
    head = repo.git("rev-parse", "HEAD")
    with in_process(repo.root, "Codex") as agent:
        assert "pm-only: Codex may not set T113 to 待领取\n  fix: " in agent.refused("task_dispatch", id="T113")
        for name in ("as", "as_role", "role"):
            assert "task_dispatch takes id, ids." in agent.refused("task_dispatch", id="T113", **{name: "PM"})
        assert not any({"as", "as_role", "role"} & {*t.input_schema["properties"]} for t in agent.tools().values())
        assert "Did you mean T11" in agent.refused("task_show", id="T1111")
        assert "`id`: Field required" in agent.refused("task_claim")
        assert "`commit`" in agent.refused("task_submit", id="T111", test="x", commit="a\0b")
        assert "at most 20000" in agent.refused("note", text="长" * 20_001)
        assert "in-progress" in agent.refused("task_list", status="soon")
        assert "task_claim" in agent.refused("claim")
        assert (repo.git("rev-parse", "HEAD"), repo.git("status", "--porcelain")) == (head, "")

        repo.edit("状态: 待领取", "状态: 通过")
        assert agent.call("check")["findings"] == repo.json("check", "--as", "Codex", code=1)["findings"] != []
        repo.git("restore", ".")
        repo.write(OVERVIEW, "---\nlang: zh\n---\n" + repo.read(OVERVIEW))
        assert "修复" in agent.refused("task_dispatch", id="T113")


def test_the_pm_has_every_verb_but_no_standing_override(repo, monkeypatch):
    monkeypatch.setenv("MDPROTO_OVERRIDE", "x")
    with in_process(repo.root, "PM") as pm:
        new = pm.call("task_add", title="搜索", owner="Claude1", files=["a/**"], after=["T110"], priority="P1")["id"]
        assert "illegal-move" in pm.refused("task_approve", id=new)
        pm.call("task_assign", id=new, owner="PM")
        for name, arguments, state in [
            ("task_block", {"reason": "等"}, "blocked"),
            ("task_unblock", {"answer": "好了"}, "draft"),
            ("task_dispatch", {}, "ready"),
            ("task_submit", {"test": "过"}, "submitted"),
            ("task_reject", {"reason": "差"}, "rejected"),
            ("task_submit", {"test": "过"}, "submitted"),
            ("task_approve", {}, "approved"),
            ("task_close", {}, "done"),
        ]:
            assert pm.call(name, id=new, **arguments)["commit"] == repo.git("rev-parse", "HEAD")
            assert repo.state(new, "HEAD") == state
        pm.call("task_cancel", id="T113", reason="不做了")
        assert repo.state("T113", "HEAD") == "done"
        for name, arguments, expected in [
            ("stop", {"agent": "Codex", "reason": "停"}, ("ACTIVE", ["停"])),
            ("pause", {}, ("PAUSED", ["停"])),
            ("resume", {"agent": "Codex"}, ("PAUSED", [])),
            ("resume", {}, ("ACTIVE", [])),
            ("done", {}, ("DONE", [])),
        ]:
            pm.call(name, **arguments)
            status = pm.call("status")
            assert (status["project_status"], [r["stop_now"] for r in status["roles"] if r["stop_now"]]) == expected


def test_a_client_with_no_role_is_not_the_checkouts_pm(repo):
    with connected(repo, "--project", repo.root, cwd="/") as agent:
        assert "`mdproto mcp --as ROLE`" in agent.refused("task_dispatch", id="T113")
        assert "`mdproto mcp --as ROLE`" in agent.refused("wait")
    assert repo.state("T113") == "draft"


def in_run(repo, kind):
    worktree = repo.root.with_name("T111")
    repo.git("worktree", "add", "-q", "-b", "mdproto/T111", worktree)
    folder = repo.root / ".git/worktrees/T111/mdproto"
    run_context = RunContext(folder, worktree, repo.root, "Codex", "run-1", Run(("T111",), kind), "refs/heads/main")
    run_context.write()
    run_context.set_base(sample().files)
    return worktree


def test_a_run_names_the_role_whatever_the_flag_says(repo):
    worktree = in_run(repo, "work")
    with in_process(worktree, "PM") as agent:
        assert "Codex may not" in agent.refused("task_dispatch", id="T113")
        assert agent.call("task_claim", id="T111")["commit"] is None
        assert agent.call("task_show", id="T111")["status"] == "in-progress"
        assert {name for name, tool in agent.tools().items() if tool.annotations.read_only_hint} == READ_ONLY
    assert repo.state("T111") == "ready"


@pytest.mark.parametrize("how", ["flag", "run"])
def test_a_read_only_run_has_only_the_read_only_tools(repo, how):
    cwd = repo.root if how == "flag" else in_run(repo, "read-only")
    with connected(repo, "--as", "Codex", "--read-only") if how == "flag" else in_process(cwd) as agent:
        assert agent.tools().keys() == READ_ONLY
        assert "this run is read-only" in agent.refused("task_claim", id="T111")
        for name in READ_ONLY:
            agent.call(name, **({"id": "T111"} if name in ("task_show", "log") else {}))
    assert repo.git("status", "--porcelain", cwd=cwd) == ""
    assert repo.git("rev-list", "--all", "--count") == "1"


def test_an_unmarked_tool_is_mutating():
    registry = Registry()

    @registry.tool()
    def unmarked(caller): ...

    assert [tool.name for tool in registry.offered(read_only=False)] == ["unmarked"]
    assert registry.offered(read_only=True) == []


def test_outside_a_project_each_call_says_so(folder):
    with in_process(folder.root) as agent:
        assert "mdproto init" in agent.refused("task_list")


def test_the_server_leaves_with_its_client_even_during_a_wait(repo):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "wait", "arguments": {"timeout": 3600}}},
        {"id": 3, "method": "tools/call", "params": {"name": "status"}},
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen([BIN / "mdproto", "mcp", "--as", "Claude2"], cwd=repo.root, env=repo.env, **pipes) as server:
        try:
            for message in messages:
                print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
                if message.get("id") in (1, 3):
                    assert json.loads(server.stdout.readline())["id"] == message["id"]
            server.stdin.close()
            assert server.wait(20) == 0
        finally:
            server.kill()
