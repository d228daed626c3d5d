"""The pinned Claude Code and Codex call `mdproto mcp`, set up as docs/mcp.md says. Only the model is scripted."""

import json
import shutil
from dataclasses import dataclass

import pytest

from mdproto.project.run_context import RunContext
from mdproto.protocol.facts import Run
from tests.agents import apis, clis
from tests.agents.conftest import scratch  # noqa: F401
from tests.agents.direct import Direct
from tests.agents.model_server import ModelServer
from tests.agents.steps import Reply, Say
from tests.support import BIN, DATA, Repo, sample

pytestmark = pytest.mark.agents


@dataclass
class Call(Reply):
    tool: str
    arguments: dict


class CallsTools:
    def call(self, step):
        return f"mcp__mdproto__{step.tool}", step.arguments


class Anthropic(CallsTools, apis.Anthropic):
    pass


class Responses(CallsTools, apis.Responses):
    pass


def flags(name, *args):
    server = {"command": str(BIN / "mdproto"), "args": ["mcp", *args]}
    if name == "claude":
        config = json.dumps({"mcpServers": {"mdproto": server}})
        return ["--mcp-config", config, "--strict-mcp-config", "--allowedTools", "mcp__mdproto"]
    server |= {"required": True, "default_tools_approval_mode": "approve"}
    return [word for key, value in server.items() for word in ("-c", f"mcp_servers.mdproto.{key}={json.dumps(value)}")]


class Bench:
    def __init__(self, name, folder, model):
        self.name, self.model = name, model
        self.direct = Direct(clis.set_up(name, folder, model.url), folder)
        self.repo = Repo(self.direct.worktree, self.direct.cli.environ)
        shutil.copytree(DATA / "project", self.repo.root, dirs_exist_ok=True)
        self.repo.git("config", "mdproto.role", "PM")
        self.repo.commit()

    def run(self, steps, *args, **options):
        """What the model was sent after each step."""
        self.model.script(*steps, Say("Over."))
        run = self.direct.run(args=flags(self.name, *args), **options)
        assert (run.answer, len(self.model.turns)) == ("Over.", len(steps) + 1), run.output
        return self.model.turns[1:]


@pytest.fixture(params=["claude", "codex"])
def bench(request):
    with ModelServer({"claude": Anthropic, "codex": Responses}[request.param]()) as model:
        yield Bench(request.param, request.getfixturevalue("scratch"), model)


def test_an_agent_works_a_task_and_reads_a_refusal(bench):
    steps = [
        Call("wait", {}),
        Call("task_claim", {"id": "T111"}),
        Call("task_submit", {"id": "T111", "test": "全部通过", "artifacts": ["apps/api/posts/**"]}),
        Call("task_approve", {"id": "T111"}),
    ]
    seen = bench.run(steps, "--as", "Codex")
    assert "文章列表接口" in seen[0]
    assert "Codex may not set T111 to 通过" in seen[3]
    assert "Only the PM writes 通过" in seen[3]
    assert bench.repo.state("T111", "HEAD") == "submitted"
    assert bench.repo.git("log", "-2", "--format=%(trailers:key=Mdproto-Role,valueonly)").split() == ["Codex"] * 2


def test_an_agent_given_no_role_does_not_become_the_pm(bench):
    (seen,) = bench.run([Call("task_dispatch", {"id": "T113"})])
    assert "no-role" in seen
    assert bench.repo.state("T113") == "draft"


def test_a_read_only_run_can_read_the_board_and_has_no_tool_to_change_it(bench):
    root = bench.repo.root
    folder = root / bench.repo.git("rev-parse", "--absolute-git-dir") / "mdproto"
    run_context = RunContext(folder, root, bench.direct.repo, "Codex", "run-1", Run(("T111",), "read-only"), "HEAD")
    run_context.write()
    run_context.set_base(sample().files)
    seen = bench.run([Call("task_show", {"id": "T111"}), Call("task_claim", {"id": "T111"})], read_only=True)
    assert "文章列表接口" in seen[0]
    assert {"claude": "No such tool available", "codex": "is not a function"}[bench.name] in seen[1]
    assert bench.repo.state("T111") == "ready"
