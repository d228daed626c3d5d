"""A project whose agents and tests are shell scripts that count their own runs."""

import json
import time

from tests.supervisor.team import front_matter
from tests.support import BOARD, HANDOVER, OVERVIEW, Repo, board, clean_environment, task

OVERNIGHT = {"start_after": "submitted", "landing": "tested"}
SLOTS = 8  # the default of `max_parallel`

# A task's file lists what it needs. With a `.bad` file, its first run also writes what only the suite objects to.
AGENT = """
echo "$MDPROTO_TASK" >> "$HOME/agent"; read -r seconds file needs < "$HOME/$MDPROTO_TASK.plan"
sleep "$seconds"; mkdir -p work
for other in $needs; do echo "needs $other"; done >> "$file"; echo "$MDPROTO_TASK $MDPROTO_RUN" >> "$file"
if rm "$HOME/$MDPROTO_TASK.bad" 2>/dev/null; then echo > "$file.bad"; else rm -f "$file.bad"; fi
git add -A work && git commit -qm "$MDPROTO_TASK" && exec mdproto task submit "$MDPROTO_TASK" --test ok
"""
ACCEPT = 'for other in $(sed -n "s/^needs //p" work/* 2>/dev/null); do test -e "work/$other" || exit 1; done'
SUITE = f'echo run >> "$HOME/suite"; {ACCEPT}; ! ls work/*.bad 2>/dev/null'


class Project(Repo):
    def __init__(self, folder, graph, seconds, settings, one_file=False):
        self.home, self.graph = folder / "home", graph
        super().__init__(folder / "project", clean_environment(self.home))
        (self.home / "agent.sh").write_text(AGENT)
        entries = []
        for key, needs in graph.items():
            file = "work/shared" if one_file else f"work/{key}"
            (self.home / f"{key}.plan").write_text(f"{seconds:g} {file} {' '.join(needs)}\n")
            after = [f"- 依赖: {', '.join(needs)}"] if needs else []
            entries.append(task(key, "待领取", "Dev", f"- 文件: {file}, {file}.bad", *after))
        agent = {"runner": "command", "command": ["sh", str(self.home / "agent.sh")], "slots": SLOTS}
        self.write("协作/开发-Dev.md", front_matter(agent) + "# Dev\n\nSTOP_NOW:\n\n## 私域笔记\n")
        tests = {"accept": ACCEPT, "verify": SUITE}
        self.write(OVERVIEW, front_matter(settings | tests) + "# 协作总览\n\nPROJECT_STATUS: ACTIVE\n")
        self.write(BOARD, board(*entries))
        self.write(HANDOVER, "# 进度\n")
        self.git("init", "-q")
        self.git("config", "mdproto.role", "PM")
        self.commit("Plan")

    def supervise(self):
        """With no person present, until nothing more can be done. Returns the seconds and the events."""
        began = time.monotonic()
        output = self.mdproto("supervise", "--until-idle", "--json", timeout=1800).stdout
        return time.monotonic() - began, [json.loads(line) for line in output.splitlines()]

    def visit(self):
        self.mdproto("task", "approve", "--all")
        self.supervise()

    def visits_to_land(self):
        """Approve all that is there, again and again. None if a visit lands nothing."""
        visits = 0
        while len(before := self.landed()) < len(self.graph):
            self.visit()
            visits += 1
            if self.landed() == before:
                return None
        return visits

    def runs(self, of):
        ledger = self.home / of
        return len(ledger.read_text().splitlines()) if ledger.exists() else 0

    def submitted(self):
        return self.read().count("- 状态: 提交")

    def landed(self):
        return self.git("log", "--format=%(trailers:key=Task,valueonly)").split()
