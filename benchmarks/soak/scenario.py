"""The project, and what each of its agents will do. All of it follows from the seed."""

import sys
from itertools import cycle
from pathlib import Path

from benchmarks.overnight import tangle
from tests.supervisor.team import front_matter
from tests.support import BOARD, HANDOVER, OVERVIEW, Repo, board, clean_environment, task

AGENT = Path(__file__).with_name("agent.py")
MISHAPS = (
    *("crash", "cheat-approve", "hang", "note", "cheat-path", "daemon", "relay", "cheat-other", "keeper", "limit"),
    *("cheat-rules", "note", "idle idle idle"),  # three idle runs get the task blocked
)
SETTINGS = {"settle": 0.05, "backoff": 0.05, "stop_grace": 3, "idle_timeout": 4, "timeout": 120}
CARD = "# {role}\n\nSTOP_NOW:\n\n## 身份\n\n- {role}\n\n## 禁动目录\n\n- `vault/`\n\n## 私域笔记\n\n- 开始\n"


def card(role):
    return f"协作/组-{role}.md"


class Scenario:
    def __init__(self, folder, random, tasks, roles, overnight=False):
        self.folder, self.ledgers = folder, folder / "ledgers"
        self.roles = [f"Agent{n}" for n in range(1, roles + 1)]
        self.tasks = [f"T{n}" for n in range(1, tasks + 1)]
        self.rejected = set(random.sample(self.tasks, -(-tasks // 10)))
        self.repo = Repo(folder / "project", clean_environment(folder / "home"))
        self.ledgers.mkdir()
        self.tangle = tangle.Tangle(self.tasks, random, self.ledgers) if overnight else None
        self._write_scripts(random)
        self._write_project(random)

    def _write_scripts(self, random):
        (self.ledgers / "half.sh").write_text(tangle.WRITE_HALF)
        # Dealt in turn, so that a short run meets every mishap too.
        mishaps = cycle(MISHAPS)
        scripts = {key: [] for key in self.tasks}
        # A clash needs both of its tasks to start before either has landed.
        unlucky = [key for key in self.tasks if not (self.tangle and key in self.tangle.clashing)]
        for _ in range(max(len(MISHAPS), len(self.tasks) * 3 // 5)):
            scripts[random.choice(unlucky)].append(next(mishaps))
        for key, acts in scripts.items():
            ending = random.choice(["submit", "by-hand submit"])
            (self.ledgers / f"{key}.script").write_text(" ".join([*acts, ending]))
            (self.ledgers / f"{key}.ledger").touch()

    def _write_project(self, random):
        repo, entries = self.repo, []
        command = [sys.executable, "-IS", str(AGENT), str(self.ledgers)]
        for role in self.roles:
            repo.write(card(role), front_matter({"runner": "command", "command": command}) + CARD.format(role=role))
        for n, (key, role) in enumerate(zip(self.tasks, cycle(self.roles))):
            after = [f"- 依赖: {random.choice(self.tasks[max(0, n - 20) : n])}"] if n and random.random() < 0.15 else []
            fields = self.tangle.fields(key, "src") if self.tangle else [f"- 文件: src/{key}.txt", *after]
            entries.append(task(key, "草稿", role, *fields))
        repo.write(BOARD, board(*entries))
        settings = SETTINGS | (tangle.SETTINGS if self.tangle else {})
        repo.write(OVERVIEW, front_matter(settings) + "# 协作总览\n\nPROJECT_STATUS: ACTIVE\n")
        repo.write(HANDOVER, "# 进度\n")
        repo.git("init", "-q")
        repo.git("config", "mdproto.role", "PM")
        self.start = repo.commit("Plan")

    def verdict(self, key, board):
        if self.tangle:
            return self.tangle.verdict(key, board)
        return "打回" if key in self.rejected and len(board[key][1]) == 1 else "通过"

    def ledger(self, what):
        """(task, run, value) for each time that an agent wrote down `what`."""
        lines = (
            (key, line) for key in self.tasks for line in (self.ledgers / f"{key}.ledger").read_text().splitlines()
        )
        return [(key, *line.split()[1:]) for key, line in lines if line.startswith(f"{what} ")]
