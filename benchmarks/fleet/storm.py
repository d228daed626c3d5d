"""A board is worked to its end while machines are killed and connections are cut. The seed fixes the faults."""

import random
import re
import threading
import time
from collections import Counter
from functools import partial
from typing import NamedTuple

from benchmarks.fleet.server import CUT, HANG, MUTE_THEN_CUT
from benchmarks.fleet.stage import BOARD, Failed, until
from benchmarks.overnight import tangle
from benchmarks.overnight.aim import Aim

# It goes on from whatever its file holds, and touches `alive` for as long as it lives.
AGENT = """
run="$OUT/$MDPROTO_TASK.$MACHINE.$MDPROTO_RUN"; : > "$run.start"; : > "$run.alive"
read -r steps needs < "$OUT/$MDPROTO_TASK.plan"
for other in $needs; do [ -s "work/$other" ] || : > "$run.early"; done
mkdir -p work; file="work/$MDPROTO_TASK"; : >> "$file"; n=$(($(wc -l < "$file")))
while [ "$n" -lt "$steps" ]; do n=$((n + 1)); echo "$n $MACHINE" >> "$file"; sleep 0.5; : > "$run.alive"; done
if [ -e "$OUT/half.sh" ]; then echo "$MDPROTO_RUN" >> "$file.txt"; sh "$OUT/half.sh" "$OUT" work; fi
git add work && git commit -qm "$MDPROTO_TASK"
mdproto task submit "$MDPROTO_TASK" --test ok
: > "$run.alive"
"""
FAULTS = ("machine dies", CUT, "supervisor dies", MUTE_THEN_CUT, HANG)


class Outcome(NamedTuple):
    steps: dict
    approved: set
    aim: Aim
    figures: dict


def plan(stage, count, lease, rng, tangled):
    """One task in ten depends on an earlier one, and one in ten outlasts a renewal. Returns each task's steps."""
    tasks, steps = [], {}
    for number in range(1, count + 1):
        key = f"T{number}"
        needs = f"T{rng.randrange(1, number)}" if number % 10 == 0 else ""
        fields = [f"- 文件: work/{key}", *[f"- 依赖: {needs}"] * bool(needs)]
        if tangled:
            needs, fields = " ".join(tangled.after[key]), tangled.fields(key, "work")
        steps[key] = int(lease) if number % 10 == 2 else rng.randint(1, 4)
        (stage.out / f"{key}.plan").write_text(f"{steps[key]} {needs}\n")
        tasks.append("\n".join([f"### {key} · work", "- 状态: 待领取", "- 负责: Dev", *fields]) + "\n\n")
    return tasks, steps


class PM(threading.Thread):
    """Pulls, edits the board by hand and pushes, through the commit hooks and the merge driver."""

    def __init__(self, stage, verdict, pause):
        super().__init__(daemon=True)
        self.stage, self.verdict, self.pause = stage, verdict, pause
        self.approved = set()  # (task, commit)
        self.leave, self.error, self.merges = threading.Event(), None, 0

    def run(self):
        try:
            while not self.leave.wait(self.pause):
                self._review()
        except Exception as error:
            self.error = error

    def _moved(self, board, match):
        state = self.verdict(match[2], board) or "提交"
        if state == "通过":
            self.approved.add((match[2], board[match[2]][1][-1]))
        return match[1] + state + "（once more）" * (state == "打回")

    def _review(self):
        stage, pull = self.stage, ("git", "pull", "-q", "--no-rebase", "--no-edit")
        stage.run(stage.pm, *pull)
        old = (stage.pm / BOARD).read_text("utf-8")
        moved = partial(self._moved, tangle.read_board(old))
        if (new := re.sub(r"(### (T\d+) · work\n- 状态: )提交", moved, old)) == old:
            return
        (stage.pm / BOARD).write_text(new, "utf-8")
        stage.run(stage.pm, "git", "commit", "-qam", "Review")
        while (push := stage.run(stage.pm, "git", "push", "-q", check=False)).returncode and not self.leave.is_set():
            if "hook declined" in push.stderr:
                raise Failed(push.stderr)
            self.leave.wait(self.pause / 2)
            if (merge := stage.run(stage.pm, *pull, check=False)).returncode:
                self._give_way(old, merge)
                return
            self.merges += 1

    def _give_way(self, reviewed, merge):
        """A verdict conflicts, rightly, with the supervisor's return of the same task. The PM then looks again."""
        stage, before = self.stage, tangle.read_board(reviewed)
        now = tangle.read_board(stage.run(stage.pm, "git", "show", f"origin/main:{BOARD}").stdout)
        if all(now[key] == task for key, task in before.items() if task[0] == "提交"):
            raise Failed(merge.stdout + merge.stderr)
        stage.run(stage.pm, "git", "reset", "-q", "--hard", "origin/main")


def run(stage, *, seed, supervisors, tasks, faults, lease, limit, overnight=False):
    rng = random.Random(seed)
    tangled = tangle.Tangle([f"T{n + 1}" for n in range(tasks)], rng, stage.out) if overnight else None
    board, steps = plan(stage, tasks, lease, rng, tangled)
    settings = {"lease": lease, "sync_interval": lease / 6, "backoff": 0.5, "failure_limit": 10, "max_runs": 50}
    if overnight:
        (stage.out / "half.sh").write_text(tangle.WRITE_HALF)
    stage.publish(board, AGENT, **settings | (tangle.SETTINGS if overnight else {}))
    to_reject = rng.sample(sorted(steps), max(1, tasks // 25))

    def verdict(key, board):
        return "打回" if key in to_reject and len(board[key][1]) == 1 else "通过"

    pm, aim = PM(stage, tangled.verdict if tangled else verdict, pause=lease / 6), Aim(random.Random(seed + 1))
    machines = stage.start(supervisors)
    # Faults are spread over the claims, not over time, so that a faster machine meets as many.
    due = [(number + 1) * tasks * 0.8 / (faults + 1) for number in range(faults)]
    draws = [(FAULTS[n % len(FAULTS)], rng.random(), lease * (0.3, 1.5)[n % 3 != 2]) for n in range(faults)]
    broken, done, started = {}, Counter(), time.monotonic()

    def mend(machine):
        del broken[machine]
        stage.server.faults.pop(machine.name, None)
        if machine.process.poll() is not None:
            machine.start()

    def strike(victim, fault, seconds):
        if fault.endswith("dies"):
            victim.kill(agents_too=fault == "machine dies")
            aim.note_kill(victim.root)
        else:
            stage.server.faults[victim.name] = fault
        broken[victim] = time.monotonic() + seconds
        done[fault] += 1

    def strike_a_trial():
        for machine in (machine for machine in machines if machine not in broken and machine.is_ready()):
            if (delay := aim.delay(machine.root, max(1, (faults - len(due)) // 2))) is not None:
                time.sleep(delay)
                fault = aim.random.choice(["machine dies", "supervisor dies"])
                strike(machine, fault, lease * aim.random.choice([0.1, 1.5]))
                return

    def finished():
        if pm.error:
            raise Failed(f"the PM failed: {pm.error}")
        for machine in machines:
            if machine not in broken and machine.process.poll() is not None:
                raise Failed(f"{machine.name} exited with {machine.process.returncode}")
            if time.monotonic() > broken.get(machine, float("inf")):
                mend(machine)
        refs, holders = _server_state(stage)
        claimed = {ref.rpartition("/")[2] for ref in refs if "/heads/mdproto/" in ref or "/retired/" in ref}
        victims = [machine for machine in machines if machine not in broken and machine.name in holders]
        if due and len(claimed) >= due[0] and victims and len(broken) < max(1, len(machines) // 2):
            due.pop(0)
            fault, pick, seconds = draws.pop(0)
            strike(victims[int(pick * len(victims))], fault, seconds)
        if overnight:
            strike_a_trial()
        return sum("/retired/" in ref for ref in refs) == tasks and not broken

    pm.start()
    try:
        until(finished, limit, "every task to land")
    finally:
        pm.leave.set()
        pm.join()
    figures = {"seconds": round(time.monotonic() - started), "faults": dict(done), "merges_by_the_pm": pm.merges}
    return Outcome(steps, pm.approved, aim, figures | {"kills_during": dict(aim.hits)})


def _server_state(stage):
    refs = {}
    for push in list(stage.server.pushes):
        refs.update({ref: new and push.login for ref, (_, new) in push.refs.items()} if push.accepted else {})
    return [ref for ref, by in refs.items() if by], {by for ref, by in refs.items() if "/leases/" in ref}
