"""Projects whose agents are shell scripts."""

import json
from pathlib import Path

import pytest

from tests.support import BOARD, CARDS, OVERVIEW, Repo, board

SUBMIT = 'git add -A && git commit -qm work; mdproto task submit "$MDPROTO_TASK" --test ok'
WORK = f'echo "$MDPROTO_TASK $RUN" >> "$MDPROTO_TASK.txt"; {SUBMIT}'
HANG = 'echo $$ > "$OUT/$MDPROTO_TASK.pid"; sleep 300'

# $OUT keeps each prompt, $RUN counts the task's runs, and `await NAME` waits for the test to say go.
PREAMBLE = """#!/bin/sh
OUT='{out}'
echo "$MDPROTO_ROLE" >> "$OUT/$MDPROTO_TASK.runs"
RUN=$(($(wc -l < "$OUT/$MDPROTO_TASK.runs")))
cat > "$OUT/$MDPROTO_TASK.$RUN.tmp" && mv "$OUT/$MDPROTO_TASK.$RUN.tmp" "$OUT/$MDPROTO_TASK.$RUN.prompt"
await() {{ until [ -e "$OUT/$1" ]; do sleep 0.03; done; }}
swap() {{ sed "s/$1/$2/" "${{3:-{board}}}" > "$OUT/$$.swap" && cat "$OUT/$$.swap" > "${{3:-{board}}}"; }}
"""


def front_matter(settings):
    return "---\n" + "".join(f"{key}: {json.dumps(value)}\n" for key, value in settings.items()) + "---\n"


class Team(Repo):
    def __init__(self, repo):
        vars(self).update(vars(repo))
        self.out = Path(repo.env["HOME"]) / "out"
        self.out.mkdir()

    def configure(self, path, **settings):
        text = self.read(path) if (self.root / path).exists() else "# PM\n"
        self.write(path, front_matter(settings) + (text.split("---\n", 2)[2] if text.startswith("---") else text))

    def agent(self, script, role="Claude1", **settings):
        program = self.out / f"{role}.sh"
        program.write_text(PREAMBLE.format(out=self.out, board=BOARD) + script + "\n")
        program.chmod(0o755)
        self.configure(CARDS.get(role, "协作/PM.md"), runner="command", command=[str(program)], **settings)

    def plan(self, *tasks, **settings):
        self.configure(OVERVIEW, **{"settle": 0, "backoff": 0.02, "stop_grace": 5} | settings)
        self.write(BOARD, board(*tasks))
        self.commit("Plan")

    def supervise(self, *args, **options):
        """Until idle. Returns the events."""
        done = self.mdproto("supervise", "--until-idle", "--json", *args, **options)
        return [json.loads(line) for line in done.stdout.splitlines()]

    def background(self, *args, **options):
        supervisor = self.start("supervise", "--json", *args, **options)
        supervisor.until(lambda: supervisor.events("supervising"))
        return supervisor

    def runs(self, task):
        path = self.out / f"{task}.runs"
        return path.read_text().split() if path.exists() else []

    def prompt(self, task, run):
        path = self.out / f"{task}.{run}.prompt"
        return path.read_text() if path.exists() else None

    def pid(self, task):
        path = self.out / f"{task}.pid"
        return int(path.read_text() or 0) if path.exists() else 0

    def go(self, name):
        (self.out / name).touch()

    def worktree(self, task):
        listed = self.git("worktree", "list", "--porcelain").split("\n\n")
        return next((Path(b.split("\n")[0][9:]) for b in listed if f"refs/heads/mdproto/{task}" in b), None)


@pytest.fixture
def team(repo):
    return Team(repo)


def kinds(events, *names):
    return [event for event in events if event["event"] in names]


def is_alive(pid):
    import psutil

    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
