import io
import os
import pty
import select
import subprocess
import time

import psutil
import pytest
from rich.cells import cell_len
from rich.console import Console

from mdproto.cli.live_table import render
from tests.supervisor.claude_script import as_claude, costs, says
from tests.supervisor.team import WORK
from tests.support import BIN, task, until


def test_a_terminal_gets_a_table_in_which_an_agents_words_are_text_and_which_rests_when_idle(team):
    as_claude(team, costs(0.25) + says("[bold]正文[/x] :smile: \x1b]0;owned\x07") + "await go\n" + WORK)
    team.plan(task("T1"))
    screen, terminal = pty.openpty()
    env, seen = team.env | {"TERM": "xterm", "COLUMNS": "110"}, bytearray()
    process = subprocess.Popen([BIN / "mdproto", "supervise"], cwd=team.root, env=env, stdout=terminal)

    def read(patience=0.05):
        while select.select([screen], [], [], patience)[0]:
            seen.extend(os.read(screen, 65536))
        return seen.decode(errors="replace")

    try:
        until(lambda: "[bold]正文[/x] :smile: �]0;owned�" in read() and "$0.25" in read(), explain=read)
        team.go("go")
        until(lambda: "Nothing is running" in read().partition("ended: finished")[2], explain=read)
        read(patience=1.2)  # returns only once the table has stopped drawing
    finally:
        process.terminate()
        until(lambda: read() and process.poll() is not None)
        os.close(screen), os.close(terminal)
    assert process.returncode == 0
    assert "\x1b]0;" not in seen.decode()


@pytest.mark.parametrize("width", [60, 80, 120])
def test_the_table_fits_the_terminal_with_chinese_text(width):
    run = {"id": "20260513-143005-123abcd-T112", "kind": "work", "role": "前端甲", "tasks": ["T112"], "tokens": 5}
    run |= {"started": time.time() - 3725, "last_action": "写博客正文" * 30, "cost": 12.5}
    activity = {"runs": [run], "resting": {"Codex": time.time()}, "retries": {}, "notices": ["预算" * 200]}
    console = Console(file=io.StringIO(), width=width)

    console.print(render(activity, width))

    lines = console.file.getvalue().splitlines()
    assert len(lines) == 6
    assert max(map(cell_len, lines)) <= width
    assert all(cell in lines[3] for cell in ("前端甲", "T112", "1h02m", "写博", "$12.50"))
    assert "next wake" in lines[1]


@pytest.mark.parametrize("how", ["a closed pipe", "no descriptor", "a full disk"])
def test_the_supervisor_outlives_its_output(team, how):
    if how == "a full disk" and not psutil.LINUX:
        pytest.skip("needs /dev/full")
    team.agent(WORK)
    team.plan(task("T1"))
    reading, writing = os.pipe()
    os.close(reading)
    redirection = {"a closed pipe": "", "no descriptor": ">&-", "a full disk": ">/dev/full"}[how]

    argv = ["sh", "-c", f"exec mdproto supervise --until-idle {redirection}"]
    done = subprocess.run(argv, cwd=team.root, env=team.env, stdout=writing, stderr=subprocess.PIPE)

    os.close(writing)
    assert (done.returncode, done.stderr, team.state("T1", "HEAD")) == (0, b"", "submitted")
