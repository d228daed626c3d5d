"""How long `mdproto lsp` takes from a keystroke to its diagnostics: python -m benchmarks.lsp [TASKS...]"""

import os
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

import psutil

from tests.lsp.client import Editor
from tests.support import BOARD, DATA, Repo, board, clean_environment, task

KEYSTROKES = 40


def project(folder, tasks, *, flawed):
    repo = Repo(folder / "project", clean_environment(folder / "home"))
    shutil.copytree(DATA / "project", repo.root)
    lines = ("- 文件: apps/web/content/**", "- 写出正文，并补上摘要和封面。")
    rest = [task(f"T{n}", "待领取", "Claude1", *lines, f"- 依赖: T{n - 1}" * (n % 3 == 0)) for n in range(2, tasks + 1)]
    repo.write(BOARD, board(task("T1", "草稿", "Nobody" if flawed else "Codex"), *rest))
    repo.git("init", "-q")
    repo.commit()
    return repo


def milliseconds(action, times, process):
    """The median by the clock, and the mean CPU time of `process` and its children, which load does not stretch."""
    taken, cpu = [], sum(process.cpu_times()[:4])
    for number in range(times):
        start = time.perf_counter()
        action(number)
        taken.append(time.perf_counter() - start)
    return f"{statistics.median(taken) * 1000:.0f} ({(sum(process.cpu_times()[:4]) - cpu) / times * 1000:.0f})"


def measure(repo, tasks):
    heading = f"任务 T{tasks // 2}\n- 状态: "
    with Editor(repo.env, "--as", "PM") as editor:
        server, document = psutil.Process(editor.process.pid), editor.open(repo.root / BOARD)
        text, standing = document.text, len(document.diagnostics())

        def keystroke(number):
            illegal = number % 2
            document.set(text.replace(f"{heading}待领取", heading + ("通过" if illegal else "待领取 ")))
            assert len(document.diagnostics()) == standing + illegal

        return [
            milliseconds(keystroke, KEYSTROKES, server),
            milliseconds(lambda _: document.completions(f"{heading}|"), 10, server),
            milliseconds(lambda _: document.actions(f"{heading}|"), 10, server),
            milliseconds(lambda _: repo.mdproto("check", "--as", "PM", code=None), 5, psutil.Process()),
        ]


def main():
    print(f"Milliseconds, median (CPU). {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}.\n")
    print("| Tasks | Diagnostics | Completion | Code actions | `mdproto check` |\n|---|---|---|---|---|")
    for tasks in map(int, sys.argv[1:] or (100, 1000, 10_000)):
        for flawed in (False, True):
            with tempfile.TemporaryDirectory() as folder:
                figures = measure(project(Path(folder).resolve(), tasks, flawed=flawed), tasks)
            print(f"| {tasks:,}{', one with a committed error' * flawed} | {' | '.join(figures)} |", flush=True)


if __name__ == "__main__":
    main()
