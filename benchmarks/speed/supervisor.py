"""How soon the supervisor starts an agent, and what it costs while there is nothing to start."""

import os
import pty
import select
import subprocess
import termios
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from typing import NamedTuple

import psutil

from benchmarks.speed.boards import MDPROTO, SOLO, Task
from benchmarks.speed.timing import BASELINE, ENOUGH, TIME_LIMIT, Figure, Sample, require, timed
from tests.support import BOARD, until

_AGENT = """echo "$MDPROTO_TASK" > '{started}'; read -r go < '{go}'
mkdir -p "src/feature${{MDPROTO_TASK#T}}" && echo done > "src/feature${{MDPROTO_TASK#T}}/main.py"
git add src && git commit -qm Work --no-verify && mdproto task submit "$MDPROTO_TASK" --test ok"""


class Idle(NamedTuple):
    percent: float
    megabytes: float


def _cpu(process):
    seconds = 0
    for child in process.children(recursive=True):
        with suppress(psutil.NoSuchProcess):  # it has ended, and its parent's count has it
            seconds += sum(child.cpu_times()[:4])
    return seconds + sum(process.cpu_times()[:4])


def _wait_until_quiet(process):
    def is_quiet():
        before = process.cpu_times()
        time.sleep(0.25)
        return process.cpu_times() == before and not process.children()

    until(is_quiet, TIME_LIMIT)


@contextmanager
def _fifo(path):
    os.mkfifo(path)
    with open(path, "r+b", buffering=0) as fifo:
        yield fifo


def save_to_start(project, rounds):
    """From the PM's write of a dispatch to the first line of the agent's script. Each task needs a new worktree."""
    drafts = [Task(len(project.tasks) + 1 + number, "草稿", SOLO) for number in range(rounds + 1)]
    project.tasks += drafts
    project.save()
    paths = {name: project.root.parent / name for name in ("started", "go")}
    project.give_runner(_AGENT.format(**paths))
    pairs = []
    with _fifo(paths["started"]) as started, _fifo(paths["go"]) as go, ExitStack() as cleanup:
        supervisor = project.start("supervise", "--json")
        cleanup.callback(supervisor.interrupt)
        supervisor.until(lambda: supervisor.events("supervising"))
        process = psutil.Process(supervisor.process.pid)
        for task in drafts:
            _wait_until_quiet(process)
            saved = project.read().replace(task.markdown(), task._replace(state="待领取").markdown()).encode()
            baseline, cpu, start = timed(project, BASELINE), _cpu(process), time.perf_counter()
            (project.root / BOARD).write_bytes(saved)
            heard = select.select([started], [], [], TIME_LIMIT)[0]
            pairs.append((Sample(time.perf_counter() - start, _cpu(process) - cpu), baseline))
            require(heard and started.read(100).decode().strip() == task.id, "supervise", supervisor.output)
            go.write(b"\n")
            supervisor.until(lambda: len(supervisor.events("ended")) == len(pairs), TIME_LIMIT)
            require(len(supervisor.events("submitted")) == len(pairs), "the agent", supervisor.output)
            if sum(sample.wall for sample, _ in pairs) > ENOUGH / 2:
                break
    return Figure.of(pairs[1:] or pairs)


def _drain(descriptor):
    with suppress(OSError):
        while os.read(descriptor, 1 << 16):
            pass
    os.close(descriptor)


@contextmanager
def _supervising(project, terminal):
    project.give_runner("exit 1")
    ours, theirs = pty.openpty() if terminal else os.pipe()
    if terminal:
        termios.tcsetwinsize(theirs, (40, 120))
    threading.Thread(target=_drain, args=[ours], daemon=True).start()
    streams = {"stdin": theirs if terminal else subprocess.DEVNULL, "stdout": theirs, "stderr": theirs}
    env = project.env | {"TERM": "xterm-256color"}
    with subprocess.Popen([MDPROTO, "supervise"], cwd=project.root, env=env, **streams) as supervisor:
        os.close(theirs)
        try:
            yield psutil.Process(supervisor.pid)
            require(supervisor.poll() is None, "the idle supervisor")
            require(not any((project.root / ".mdproto").glob("runs/*")), "the idle supervisor", "It launched a run.")
        finally:
            supervisor.terminate()


def idle(projects, seconds):
    """For each (project, whether it is on a terminal). They are watched side by side, since most of it is waiting."""
    with ExitStack() as stack:
        processes = [stack.enter_context(_supervising(project, terminal)) for project, terminal in projects]
        for (project, _), process in zip(projects, processes, strict=True):
            until((project.root / ".mdproto" / "supervisor.json").exists, TIME_LIMIT)
            _wait_until_quiet(process)
        before, start = [_cpu(process) for process in processes], time.monotonic()
        time.sleep(seconds)
        passed = time.monotonic() - start
        return [
            Idle((_cpu(process) - cpu) / passed * 100, process.memory_info().rss / 1e6)
            for process, cpu in zip(processes, before, strict=True)
        ]
