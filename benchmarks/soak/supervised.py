"""The supervisor under test: started, killed, started again and measured."""

import json
import os
import signal
import subprocess
from contextlib import suppress
from typing import NamedTuple

import psutil

from benchmarks.overnight.aim import Aim
from tests.support import BIN


class Sample(NamedTuple):
    megabytes: float
    descriptors: int
    threads: int


class Supervised:
    def __init__(self, scenario, random):
        self.repo, self.log = scenario.repo, scenario.folder / "supervisor.log"
        self.kills, self.aim = 0, Aim(random)
        self.exits = []  # the codes with which it ended by itself
        self.samples = []  # of the one that is running
        self._start()

    def _start(self):
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                [BIN / "mdproto", "supervise", "--json"],
                cwd=self.repo.root,
                env=self.repo.env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        self.samples = []

    def kill(self):
        self.revive()
        self.process.kill()
        self.process.wait()
        self.kills += 1
        self.aim.note_kill(self.repo.root)
        self._start()

    def revive(self):
        if self.process.poll() is not None:
            self.exits.append(self.process.returncode)
            self._start()

    def sample(self):
        with suppress(psutil.Error):
            process = psutil.Process(self.process.pid)
            self.samples.append(Sample(process.memory_info().rss / 2**20, process.num_fds(), process.num_threads()))

    def is_ready(self):
        with suppress(OSError, ValueError):
            return json.loads(self.repo.read(".mdproto/supervisor.json"))["pid"] == self.process.pid
        return False

    def stop(self):
        self.process.send_signal(signal.SIGTERM)
        try:
            self.process.wait(30)
        except subprocess.TimeoutExpired:
            self.process.kill()
        if self.process.wait():
            self.exits.append(self.process.returncode)


def processes_in(folder):
    """Whatever a run starts, it starts in a folder below this one."""
    found = psutil.process_iter(["cwd"])
    return [p for p in found if (p.info["cwd"] or "").startswith(f"{folder}{os.sep}") and p.pid != os.getpid()]


def end_processes_in(folder):
    for process in processes_in(folder):
        with suppress(psutil.Error):
            process.kill()
