"""A guarded server, the PM's clone, and machines that each have a clone and a supervisor."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from benchmarks.fleet.server import Server

BIN = Path(sys.executable).parent
BOARD, OVERVIEW, CARD = "协作/任务板.md", "协作/协作总览.md", "协作/开发-Dev.md"


class Failed(Exception):
    pass


def front_matter(settings):
    return "---\n" + "".join(f"{key}: {json.dumps(value)}\n" for key, value in settings.items()) + "---\n"


class Stage:
    def __init__(self, root, latency):
        self.root, self.bare, self.pm, self.out = root, root / "board.git", root / "pm", root / "out"
        self.out.mkdir()
        (root / ".gitconfig").write_text(
            "[user]\nname = Fleet\nemail = fleet@example.com\n[init]\ndefaultBranch = main\n[gc]\nauto = 0\n"
            "[receive]\ndenyNonFastForwards = true\n[core]\nfsync = none\n"
        )
        path = os.pathsep.join([str(BIN), str(Path(shutil.which("git")).parent), os.defpath])
        self.env = {"HOME": str(root), "PATH": path, "LANG": "C.UTF-8", "GIT_CONFIG_NOSYSTEM": "1"}
        self.run(root, "git", "init", "-q", "--bare", self.bare)
        self.server = Server(self.bare, self.env, latency)
        self.machines = []

    def run(self, cwd, *argv, check=True):
        done = subprocess.run(argv, cwd=cwd, env=self.env, input="", capture_output=True, text=True, timeout=300)
        if check and done.returncode:
            raise Failed(f"{' '.join(map(str, argv))} exited {done.returncode}\n{done.stdout}{done.stderr}")
        return done

    def git(self, *args):
        """On the server, past the network."""
        return self.run(self.bare, "git", *args).stdout.strip()

    def publish(self, tasks, script, **settings):
        """Every push from here on passes the server's hook, and each login has its own roles."""
        (self.root / "agent.sh").write_text(f"OUT='{self.out}'\n{script}")
        card = front_matter({"runner": "command", "command": ["sh", str(self.root / "agent.sh")]})
        pages = {
            BOARD: "# 任务板\n\n" + "".join(tasks),
            OVERVIEW: front_matter(settings) + "# 协作总览\n\nPROJECT_STATUS: PAUSED\n",
            CARD: card + "# Dev\n\nSTOP_NOW:\n\n## 私域笔记\n",
            "进度/README.md": "# 进度\n",
        }
        for path, text in pages.items():
            (self.pm / path).parent.mkdir(parents=True, exist_ok=True)
            (self.pm / path).write_text(text, "utf-8")
        self.run(self.bare, "mdproto", "hook", "install", "--server")
        self.git("config", "mdproto.pm.roles", "PM")
        for command in (
            "git init -q",
            f"git remote add origin {self.server.url('pm')}",
            "git config mdproto.role PM",
            "mdproto hook install",
            "git add -A",
            "git commit -qm Plan",
            "git push -q -u origin main",
        ):
            self.run(self.pm, *command.split())

    def machine(self, name, roles="Dev, PM"):
        self.git("config", f"mdproto.{name}.roles", roles)
        self.run(self.root, "git", "clone", "-q", "-c", f"mdproto.machine={name}", self.server.url(name), name)
        self.machines.append(Machine(self, name))
        return self.machines[-1]

    def start(self, count, before_resuming=lambda: None):
        """They are all up before the project is resumed, so that start-up is not measured."""
        machines = [self.machine(f"m{number}") for number in range(1, count + 1)]
        for machine in machines:
            machine.start()
        until(lambda: all(machine.events("supervising") for machine in machines), 120, "the supervisors to start")
        before_resuming()
        self.run(self.pm, "mdproto", "resume", "--remote", "origin")
        return machines


class Machine:
    def __init__(self, stage, name):
        self.stage, self.name, self.root = stage, name, stage.root / name
        self.log = stage.root / f"{name}.log"
        self.process = None
        self.orphans = []
        self.down = []  # from when to when it had no supervisor

    def start(self):
        if self.down:
            self.down[-1][1] = time.time()
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                [BIN / "mdproto", "supervise", "--remote", "origin", "--json"],
                cwd=self.root,
                env=self.stage.env | {"MACHINE": self.name},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def kill(self, *, agents_too):
        family = []
        with suppress(psutil.Error, ProcessLookupError):
            self.process.send_signal(signal.SIGSTOP)
            family = psutil.Process(self.process.pid).children(recursive=True)
        self.process.kill()
        self.process.wait()
        self.orphans += family
        self.down.append([time.time(), float("inf")])
        for process in self.orphans if agents_too else ():
            with suppress(psutil.Error):
                for member in (process, *process.children(recursive=True)):
                    member.kill()

    def events(self, *kinds):
        events = []
        for line in self.log.read_text("utf-8", "replace").split("\n"):
            with suppress(ValueError):
                events.append(json.loads(line))
        return [event for event in events if event["event"] in kinds]

    def is_ready(self):
        with suppress(OSError, ValueError):
            return json.loads((self.root / ".mdproto/supervisor.json").read_text())["pid"] == self.process.pid
        return False

    def retries(self):
        return json.loads((self.root / ".mdproto/supervisor.json").read_text())["remote"]["retries"]


def until(condition, seconds, what):
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise Failed(f"waited {seconds:g} s for {what}")
        time.sleep(0.1)


@contextmanager
def staged(*, latency=0.0, keep=False):
    stage = Stage(Path(tempfile.mkdtemp(prefix="mdproto-fleet-")).resolve(), latency)
    try:
        yield stage
    except BaseException:
        keep = True
        raise
    finally:
        for machine in stage.machines:
            if machine.process:
                machine.kill(agents_too=True)
        stage.server.stop()
        if keep:
            print(f"The files are kept in {stage.root}", file=sys.stderr)
        else:
            shutil.rmtree(stage.root, ignore_errors=True)
