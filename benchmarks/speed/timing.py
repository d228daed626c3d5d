"""Timing whole processes, each beside a Python that only imports click."""

import gc
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from statistics import median
from typing import NamedTuple

BASELINE = (sys.executable, "-c", "import click")
TIME_LIMIT = 90  # seconds for anything else
ENOUGH = 15  # seconds for one command, and for all its rounds together

# Linux counts the parent's memory into a child's peak, so a small process does the measuring.
_PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=sys.stderr, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024))
"""


class TooSlow(Exception):
    pass


class Sample(NamedTuple):
    wall: float
    cpu: float  # with its children's
    code: int = 0
    output: str = ""


class Figure(NamedTuple):
    wall: float
    cpu: float
    baseline_wall: float
    baseline_cpu: float

    @classmethod
    def of(cls, pairs):
        """The medians of samples, each paired with the baseline that ran just before it."""
        return cls(*map(median, zip(*((s.wall, s.cpu, base.wall, base.cpu) for s, base in pairs), strict=True)))

    @property
    def ratio(self):
        return self.wall / self.baseline_wall

    def __str__(self):
        return f"{self.ratio:.1f} ({self.wall * 1000:,.0f} ms; CPU {self.cpu / self.baseline_cpu:.1f})"


class Case(NamedTuple):
    """`prepare` and `verify` run in each round, and are not timed."""

    argv: Sequence[object]
    verify: Callable[[str], bool]  # from its output: did the command do its job?
    prepare: Callable[[], object] = bool


def timed(repo, argv, limit=TIME_LIMIT):
    with tempfile.TemporaryFile() as output:
        streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
        start = time.perf_counter()
        process = subprocess.Popen(list(map(str, argv)), cwd=repo.root, env=repo.env, start_new_session=True, **streams)
        alarm = threading.Timer(limit, _kill, [process.pid])
        alarm.start()
        try:
            _, status, usage = os.wait4(process.pid, 0)
            wall, process.returncode = time.perf_counter() - start, os.waitstatus_to_exitcode(status)
        finally:
            alarm.cancel()
            if process.returncode is None:
                _kill(process.pid)
        if wall >= limit:
            raise TooSlow(f"over {limit} s")
        output.seek(0)
        return Sample(wall, usage.ru_utime + usage.ru_stime, process.returncode, output.read().decode())


def timed_here(function, limit=ENOUGH):
    """A call in this process: its result, and its Sample."""

    def give_up(*_):
        raise TooSlow(f"over {limit} s")

    gc.collect()
    signal.signal(signal.SIGALRM, give_up)
    signal.alarm(limit)
    try:
        wall, cpu = time.perf_counter(), time.process_time()
        result = function()
        return result, Sample(time.perf_counter() - wall, time.process_time() - cpu)
    finally:
        signal.alarm(0)


def _kill(group):
    with suppress(ProcessLookupError):
        os.killpg(group, signal.SIGKILL)


def measure(repo, case, rounds):
    """A Figure, or a TooSlow. The first round only warms the caches, unless there is time for no other."""
    pairs = []
    for _ in range(rounds + 1):
        case.prepare()
        baseline = timed(repo, BASELINE)
        try:
            sample = timed(repo, case.argv, ENOUGH)
        except TooSlow as slow:
            return slow
        require(sample.code == 0 and case.verify(sample.output), case.argv, sample.output)
        pairs.append((sample, baseline))
        if sum(sample.wall for sample, _ in pairs) > ENOUGH:
            break
    return Figure.of(pairs[1:] or pairs)


def peak_megabytes(repo, case):
    case.prepare()
    done = repo.run(sys.executable, "-S", "-c", _PEAK, *case.argv)
    require(case.verify(done.stderr), case.argv, done.stderr)
    return int(done.stdout) / 1e6


def require(condition, what, output=""):
    if not condition:
        raise RuntimeError(f"{what} did not do its job:\n{output[-2000:]}")
