"""The same tasks and the nearest commands in Skald and Backlog.md."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from benchmarks.speed import boards
from benchmarks.speed.timing import Case

CACHE = Path(__file__).parent.parent / ".peers"


def _installed(name, *commands):
    folder = CACHE / name
    if not (folder / "installed").exists():
        folder.mkdir(parents=True, exist_ok=True)
        (CACHE / ".gitignore").write_text("*\n")
        for command in commands:
            subprocess.run(command, cwd=folder, stdout=sys.stderr, check=True)
        (folder / "installed").touch()
    return folder


def _front_matter(**fields):
    return "---\n" + "".join(f"{key}: {json.dumps(v, ensure_ascii=False)}\n" for key, v in fields.items()) + "---\n"


class Peer:
    """A repository with a file per task. Neither tool commits a change of status, or judges one."""

    def __init__(self, folder, count):
        self.repo, self.tasks = boards.repository(folder), boards.tasks(count)
        self.set_up()
        for task in self.tasks:
            self.write(task)
        self.repo.commit("Add the tasks")

    def listing(self, *args):
        def verify(output):
            return len(set(re.findall(self.listed_id, output, re.M))) == len(self.tasks)

        return Case([self.program, *args], verify)

    def moving(self, arguments, status):
        task = next(task for task in self.tasks[len(self.tasks) // 2 :] if task.state == "待领取" and not task.after)

        def verify(_):
            return re.search(f'^status: "?{status}', self.repo.read(self.path(task)), re.M)

        return Case([self.program, *arguments(task)], verify, lambda: self.write(task))


class Skald(Peer):
    name, version = "Skald", "1.3.0"
    listed_id = r"^([0-9a-f]{6}) "

    @classmethod
    def install(cls):
        pip = ["bin/python", "-m", "pip", "install", "-q", f"skald-kanban=={cls.version}"]
        cls.program = _installed(f"skald-{cls.version}", [sys.executable, "-m", "venv", "."], pip) / "bin" / "skald"

    def set_up(self):
        self.repo.env["SKALD_HOME"] = f"{self.repo.env['HOME']}/skald"
        self.repo.run(self.program, "init")

    def key(self, number):
        return f"{0xA00000 + number:06x}"

    def path(self, task):
        return f".skald/stories/{self.key(task.number)}-task.md"

    def write(self, task):
        columns = {
            "草稿": "backlog",
            "阻塞": "backlog",
            "待领取": "ready",
            "提交": "review",
            "完成": "done",
            "通过": "done",
        }
        fields = _front_matter(
            title=task.title,
            status=columns.get(task.state, "in_progress"),
            rank=task.number * 10,
            tags=[],
            blocked_by=list(map(self.key, task.after)),
            created_at="2026-05-13T14:30:00Z",
            updated_at="2026-05-13T14:30:00Z",
        )
        self.repo.write(self.path(task), f"{fields}## Requirements\n\n{task.description}\n")

    def check(self):
        return Case([self.program, "check"], lambda output: output.strip().endswith("ok"))

    def list(self):
        return self.listing("ls", "--all")

    def claim(self):
        return self.moving(lambda task: ["move", self.key(task.number), "in_progress"], "in_progress")


class Backlog(Peer):
    name, version = "Backlog.md", "1.52.0"
    listed_id = r"TASK-(\d+) - "
    check = None

    @classmethod
    def install(cls):
        npm = ["npm", "install", "--prefix=.", "--no-audit", "--no-fund", f"backlog.md@{cls.version}"]
        cls.program = _installed(f"backlog-{cls.version}", npm) / "node_modules" / ".bin" / "backlog"

    def set_up(self):
        self.repo.env["PATH"] += os.pathsep + os.path.dirname(shutil.which("node"))
        statuses = 'statuses: ["To Do", "In Progress", "Done"]\ndefault_status: "To Do"\n'
        config = f'project_name: "bench"\n{statuses}task_prefix: "task"\nremote_operations: false\n'
        self.repo.write("backlog/config.yml", config)

    def path(self, task):
        return f"backlog/tasks/task-{task.number} - Task.md"

    def write(self, task):
        statuses = {"草稿": "To Do", "阻塞": "To Do", "待领取": "To Do", "完成": "Done", "通过": "Done"}
        fields = _front_matter(
            id=f"TASK-{task.number}",
            title=task.title,
            status=statuses.get(task.state, "In Progress"),
            assignee=[task.owner],
            created_date="2026-05-13 14:30",
            labels=[],
            dependencies=[f"TASK-{other}" for other in task.after],
        )
        self.repo.write(self.path(task), f"{fields}\n## Description\n\n{task.description}\n")

    def list(self):
        return self.listing("task", "list", "--plain")

    def claim(self):
        return self.moving(lambda task: ["task", "edit", task.number, "-s", "In Progress"], "In Progress")


PEERS = (Skald, Backlog)
