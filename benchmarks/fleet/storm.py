"""A board is worked to its end while machines are killed and connections are cut. The seed fixes the faults."""

import random
import re
import threading
import time
from collections import Counter

from benchmarks.fleet.server import CUT, HANG, MUTE_THEN_CUT
from benchmarks.fleet.stage import BOARD, Failed, until

# It goes on from whatever its file holds, and touches `alive` for as long as it lives.
AGENT = """
run="$OUT/$MDPROTO_TASK.$MACHINE.$MDPROTO_RUN"; : > "$run.start"; : > "$run.alive"
read -r steps needs < "$OUT/$MDPROTO_TASK.plan"
[ -z "$needs" ] || [ -s "work/$needs" ] || : > "$run.early"
mkdir -p work; file="work/$MDPROTO_TASK"; : >> "$file"; n=$(($(wc -l < "$file")))
while [ "$n" -lt "$steps" ]; do n=$((n + 1)); echo "$n $MACHINE" >> "$file"; sleep 0.5; : > "$run.alive"; done
git add work && git commit -qm "$MDPROTO_TASK"
mdproto task submit "$MDPROTO_TASK" --test ok
: > "$run.alive"
"""
FAULTS = ("machine dies", CUT, "supervisor dies", MUTE_THEN_CUT, HANG)


def plan(stage, count, lease, rng):
    """One task in ten depends on an earlier one, and one in ten outlasts a renewal. Returns each task's steps."""
    tasks, steps = [], {}
    for number in range(1, count + 1):
        key = f"T{number}"
        needs = f"T{rng.randrange(1, number)}" if number % 10 == 0 else ""
        steps[key] = int(lease) if number % 10 == 2 else rng.randint(1, 4)
        (stage.out / f"{key}.plan").write_text(f"{steps[key]} {needs}\n")
        lines = [f"### {key} · work", "- 状态: 待领取", "- 负责: Dev", f"- 文件: work/{key}"]
        tasks.append("\n".join(lines + [f"- 依赖: {needs}"] * bool(needs)) + "\n\n")
    return tasks, steps


class PM(threading.Thread):
    """Pulls, edits the board by hand and pushes, through the commit hooks and the merge driver."""

    def __init__(self, stage, to_reject, pause):
        super().__init__(daemon=True)
        self.stage, self.to_reject, self.pause = stage, set(to_reject), pause
        self.leave, self.error, self.merges = threading.Event(), None, 0

    def run(self):
        try:
            while not self.leave.wait(self.pause):
                self._review()
        except Exception as error:
            self.error = error

    def _verdict(self, match):
        rejected = match[2] in self.to_reject
        self.to_reject.discard(match[2])
        return match[1] + ("打回（once more）" if rejected else "通过")

    def _review(self):
        stage, pull = self.stage, ("git", "pull", "-q", "--no-rebase", "--no-edit")
        stage.run(stage.pm, *pull)
        old = (stage.pm / BOARD).read_text("utf-8")
        if (new := re.sub(r"(### (T\d+) · work\n- 状态: )提交", self._verdict, old)) == old:
            return
        (stage.pm / BOARD).write_text(new, "utf-8")
        stage.run(stage.pm, "git", "commit", "-qam", "Review")
        while (push := stage.run(stage.pm, "git", "push", "-q", check=False)).returncode and not self.leave.is_set():
            if "hook declined" in push.stderr:
                raise Failed(push.stderr)
            self.leave.wait(self.pause / 2)
            stage.run(stage.pm, *pull)
            self.merges += 1


def run(stage, *, seed, supervisors, tasks, faults, lease, limit):
    rng = random.Random(seed)
    board, steps = plan(stage, tasks, lease, rng)
    settings = {"lease": lease, "sync_interval": lease / 6, "backoff": 0.5, "failure_limit": 10, "max_runs": 50}
    stage.publish(board, AGENT, **settings)
    pm = PM(stage, rng.sample(sorted(steps), max(1, tasks // 25)), pause=lease / 6)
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
            victim = victims[int(pick * len(victims))]
            if fault.endswith("dies"):
                victim.kill(agents_too=fault == "machine dies")
            else:
                stage.server.faults[victim.name] = fault
            broken[victim] = time.monotonic() + seconds
            done[fault] += 1
        return sum("/retired/" in ref for ref in refs) == tasks and not broken

    pm.start()
    try:
        until(finished, limit, "every task to land")
    finally:
        pm.leave.set()
        pm.join()
    return steps, {"seconds": round(time.monotonic() - started), "faults": dict(done), "merges_by_the_pm": pm.merges}


def _server_state(stage):
    refs = {}
    for push in list(stage.server.pushes):
        refs.update({ref: new and push.login for ref, (_, new) in push.refs.items()} if push.accepted else {})
    return [ref for ref, by in refs.items() if by], {by for ref, by in refs.items() if "/leases/" in ref}
