"""A project with one agent and one task, under the installed `mdproto supervise`."""

import json
from pathlib import Path

from tests.agents.steps import Edit, Read, Say, Shell, Write
from tests.support import BOARD, OVERVIEW, Repo, board, task

CARD = "协作/前端-Agent.md"
CARD_BODY = "# 前端 · Agent\n\nSTOP_NOW:\n\n## 禁动目录\n\n- `api/`\n\n## 私域笔记\n"
SUBMIT = (
    Shell("git add -A && git commit -qm 正文"),
    Shell("mdproto note 写完了 && mdproto task submit T1 --test 构建通过"),
    Say("Submitted."),
)


def card(settings, body):
    return "---\n" + "".join(f"{key}: {json.dumps(value)}\n" for key, value in settings.items()) + f"---\n{body}"


class Team(Repo):
    def __init__(self, cli, scratch):
        super().__init__(scratch / "我的 project", cli.environ)
        self.cli = cli
        self.root.mkdir()

    def set_up(self, **settings):
        defaults = {"settle": 0.1, "backoff": 0.1, "failure_limit": 1}
        self.write(OVERVIEW, "# 协作总览\n\nPROJECT_STATUS: ACTIVE\n")
        self.write(BOARD, board(task("T1", "待领取", "Agent")))
        self.write(CARD, card(defaults | self.cli.settings | settings, CARD_BODY))
        self.git("init", "-q", "-b", "main")
        self.git("config", "mdproto.role", "PM")
        self.commit("Start")
        self.mdproto("hook", "install")

    def supervise(self, *options, **settings):
        self.set_up(**settings)
        return self.start("supervise", "--json", *options)

    def until_idle(self, **settings):
        supervisor = self.supervise("--until-idle", **settings)
        supervisor.until(lambda: supervisor.process.poll() is not None, timeout=120)
        assert supervisor.wait() == 0, supervisor.output
        return supervisor

    @property
    def worktree(self):
        lines = self.git("worktree", "list", "--porcelain", "-z").split("\0")
        return Path([line for line in lines if line.startswith("worktree ")][-1].removeprefix("worktree "))

    @property
    def runs(self):
        """The records of the runs that have ended, the oldest first."""
        paths = sorted(self.root.glob(".mdproto/runs/*/manifest.json"))
        return [run for path in paths if (run := json.loads(path.read_text()))["ended"]]

    @property
    def endings(self):
        return [run["outcome"]["kind"] for run in self.runs]

    # The worktree does not exist yet when a script is written, so these steps look it up in their turn.

    def reads(self, path):
        return lambda _: Read(self.worktree / path)

    def writes(self, path, text):
        return lambda _: Write(self.worktree / path, text)

    def edits(self, path, old, new):
        return lambda _: Edit(self.worktree / path, old, new)
