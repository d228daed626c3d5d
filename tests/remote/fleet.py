"""The PM's checkout, a guarded server, and the machines that clone it."""

import copy
import os
import signal
from contextlib import suppress

from benchmarks.fleet.server import Server
from tests.supervisor.team import Team
from tests.support import Repo


class Fleet(Team):
    """It is the PM's own checkout too."""

    def __init__(self, repo):
        super().__init__(repo)
        self.bare = Repo(self.root.parent / "server.git", self.env)
        self.git("init", "-q", "--bare", self.bare.root)
        self.bare.git("config", "receive.denyNonFastForwards", "true")
        self.server = Server(self.bare.root, self.env)
        self.git("remote", "add", "origin", self.server.url("pm"))
        self.machines = []

    def share(self, *tasks, guarded=False, **settings):
        self.plan(*tasks, **{"sync_interval": 0.3, "lease": 30} | settings)
        self.git("push", "-q", "-u", "origin", "main")
        self.news = self.git("rev-parse", "HEAD") + "..main"
        if guarded:
            self.bare.mdproto("hook", "install", "--server")

    def push(self, message="Change"):
        self.commit(message)
        self.git("push", "-q")

    def pull(self):
        self.git("pull", "-q", "--no-rebase", "--no-edit")

    def machine(self, name):
        machine = copy.copy(self)
        machine.root, machine.started, machine.env = self.root.parent / name, [], self.env | {"MACHINE": name}
        self.git("clone", "-q", "-c", f"mdproto.machine={name}", self.server.url(name), machine.root)
        self.machines.append(machine)
        return machine

    def serve(self, *args):
        return self.background("--remote", "origin", *args)

    def work(self, *args, **options):
        return self.supervise("--remote", "origin", *args, **options)

    def shared(self, task):
        return self.bare.state(task, "main")

    def refs(self, prefix):
        return self.bare.git("for-each-ref", "--format=%(refname)", prefix).split()

    def subjects(self):
        return self.bare.git("log", "--format=%s", "main").split("\n")

    def close(self):
        self.server.faults.clear()
        for background in (background for machine in (self, *self.machines) for background in machine.started):
            background.interrupt()
        self.server.stop()


def kill_machine(supervisor):
    """The supervisor and all that it started."""
    import psutil

    os.kill(supervisor.process.pid, signal.SIGSTOP)
    for process in psutil.Process(supervisor.process.pid).children(recursive=True):
        with suppress(psutil.Error):
            process.kill()
    supervisor.process.kill()
    supervisor.process.wait()
