"""How the page's speed depends on the board's size, in real Chromium: `python -m benchmarks.page`."""

import os
import shutil
import statistics
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.support import BOARD, DATA, Repo, board, clean_environment, task
from tests.web.served import Served

SIZES, ROUNDS = (100, 10_000), 15
STATES = ("草稿", "待领取", "进行中", "提交", "通过", "打回", "完成", "阻塞")
OWNERS = ("Claude1", "Claude2", "Codex")
# Resolves, with the time of day, in the frame after the one that first holds the text.
SHOWN = """([selector, text]) => new Promise((resolve) => {
  const look = () => document.querySelector(selector)?.textContent.includes(text)
    ? requestAnimationFrame(() => resolve(Date.now() / 1000)) : requestAnimationFrame(look);
  look();
})"""


def project(folder, size):
    repo = Repo(folder / "project", clean_environment(folder / "home"))
    shutil.copytree(DATA / "project", repo.root)

    def lines(n):
        return f"- 文件: src/{n}/**", f"- 第 {n} 项的说明", *([f"- 依赖: T{n - 1}"] if n % 5 != 1 else [])

    repo.write(BOARD, board(*(task(f"T{n}", STATES[n % 8], OWNERS[n % 3], *lines(n)) for n in range(1, size + 1))))
    repo.git("init", "-q")
    repo.git("config", "mdproto.role", "PM")
    repo.commit()
    return repo


def measure(browser, repo, server):
    page, times = browser.new_page(viewport={"width": 1440, "height": 900}), {}

    def timed(name, act, selector, text):
        started = time.time()
        act()
        times.setdefault(name, []).append(page.evaluate(SHOWN, [selector, text]) - started)

    def run(script):
        return lambda: page.evaluate(script)

    def search(text):
        return run(f"search.value = '{text}'; search.dispatchEvent(new Event('input'))")

    for n in range(ROUNDS):
        timed("load the page", lambda: page.goto(server.url), ".card", "T")
        page.wait_for_timeout(300)
        title = f"### T1 · saved {n}. "
        timed("a save shows", lambda: repo.edit("### T1 · ", title), ".card[data-task=T1]", f"saved {n}.")  # noqa: B023
        timed("search", search("t99"), ".card[data-task=T99]", "T99")
        search("")()
        timed("open a task", run("location.hash = '#task/T99'"), ".timeline", "Submitted")
        page.keyboard.press("Escape")
        repo.commit()
        page.wait_for_timeout(300)
        verb, state = (("Pause", "Paused"), ("Resume", "Active"))[n % 2]
        timed("pause or resume", run("document.querySelector('[data-focus=pause]').click()"), ".status", state)
        assert verb not in page.inner_text(".controls")
        if n < 12:
            chosen = page.get_attribute(".need-text", "data-task")
            approve = run("document.querySelector('.need .good').click()")
            timed("approve", approve, f"[data-state=approved] .card[data-task={chosen}]", chosen)
    page.close()
    return times


def main():
    results = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=os.environ.get("CHROMIUM") or shutil.which("chromium"))
        for size in SIZES:
            with tempfile.TemporaryDirectory() as folder:
                repo, started = project(Path(folder), size), time.time()
                server = Served.by_command(repo)
                try:
                    results.append({"start the server": [time.time() - started]} | measure(browser, repo, server))
                finally:
                    server.process.interrupt()
    print(f"| ms: median (worst) | {' | '.join(f'{size:,} tasks' for size in SIZES)} | ratio |")
    for name in results[0]:
        medians = [statistics.median(times[name]) for times in results]
        cells = (f"{m * 1000:.0f} ({max(times[name]) * 1000:.0f})" for m, times in zip(medians, results, strict=True))
        print(f"| {name} | {' | '.join(cells)} | {medians[-1] / medians[0]:.1f} |")
    print(f"load average: {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")


if __name__ == "__main__":
    main()
