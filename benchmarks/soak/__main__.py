import argparse
import os
import shutil
import signal
import sys
import tempfile
import threading
import time
from collections import Counter
from pathlib import Path
from random import Random

from benchmarks.soak import checks
from benchmarks.soak.pm import Manager
from benchmarks.soak.scenario import Scenario
from benchmarks.soak.supervised import Supervised, end_processes_in

FULL, SHORT = {"tasks": 500, "roles": 8, "kills": 100}, {"tasks": 16, "roles": 8, "kills": 5}
FULL_OVERNIGHT = {"tasks": 120, "roles": 8, "kills": 40}
KILLS_END_AT = 0.6  # of the tasks. One supervisor does the rest, and is measured.
AIMED_ONE_IN = 4  # of the kills, for each of the two kinds of run
PATIENCE = 90  # seconds in which no task moves


class Soak:
    def __init__(self, folder, options):
        self.options = options
        self.scenario = Scenario(folder, Random(options.seed), options.tasks, options.roles, options.overnight)
        if "PYTHONPATH" in os.environ:
            self.scenario.repo.env["PYTHONPATH"] = os.environ["PYTHONPATH"]
        self.manager = Manager(self.scenario, Random(options.seed + 1))
        self.supervised = Supervised(self.scenario, Random(options.seed + 4))
        self.done = self.done_at_last_kill = 0
        self._over = threading.Event()

    def run(self):
        killer = threading.Thread(target=self._kill_and_measure)
        killer.start()
        try:
            self._manage()
        finally:
            self._over.set()
            killer.join()
            self.supervised.stop()

    def _manage(self):
        random, seen, moved_at = Random(self.options.seed + 2), None, time.monotonic()
        while self.done < self.options.tasks and time.monotonic() < moved_at + PATIENCE:
            committed = self.manager.committed()
            if committed != seen:
                seen, moved_at = committed, time.monotonic()
            done = sum(state == "完成" for state, _ in committed.values())
            if done // 50 > self.done // 50:
                print(f"{done} tasks done, {self.supervised.kills} kills", file=sys.stderr)
            self.done = done
            self.manager.turn(committed)
            time.sleep(random.uniform(0, 0.4) if random.random() < 0.4 else random.uniform(1, 2))  # in bursts
        deadline = time.monotonic() + PATIENCE / 3
        while time.monotonic() < deadline and (any(checks.leftover_files(self.scenario)) or not self._seen_enough()):
            self.manager.resume()
            time.sleep(0.3)

    def _seen_enough(self):
        """In a short soak, the last task can be done a moment after the last kill."""
        supervised = self.supervised
        is_measured = len(supervised.samples) >= checks.FEWEST_SAMPLES
        return supervised.kills >= self.options.kills and supervised.is_ready() and is_measured

    def _kill_and_measure(self):
        """On a thread of its own, so that a kill can fall in the middle of a save or a verb."""
        random, supervised, options = Random(self.options.seed + 3), self.supervised, self.options
        while not self._pause(0.2):
            supervised.revive()
            if not supervised.is_ready():
                continue
            supervised.sample()
            if supervised.kills < self._kills_due():
                self._pause(random.uniform(0, 2))
                supervised.kill()
                if random.random() < 0.15 and supervised.kills < options.kills:
                    self._over.wait(random.uniform(0.2, 1))  # while it starts up, or takes over
                    supervised.kill()
                self.done_at_last_kill = self.done

    def _kills_due(self):
        return min(int(1 + self.done / (self.options.tasks * KILLS_END_AT) * self.options.kills), self.options.kills)

    def _pause(self, seconds):
        """Meanwhile, kill during restacks and the queue's tests. Returns whether the soak is over."""
        supervised, until = self.supervised, time.monotonic() + seconds
        while not self._over.wait(0.05) and time.monotonic() < until:
            delay = supervised.aim.delay(supervised.repo.root, max(1, self._kills_due() // AIMED_ONE_IN))
            if delay is not None and supervised.is_ready():
                self._over.wait(delay)
                supervised.kill()
                self.done_at_last_kill = self.done
        return self._over.is_set()

    def figures(self):
        acts = Counter(act for _, _, act in self.scenario.ledger("run"))
        events = Counter(event["event"] for event in checks.events(self.supervised))
        yield f"seed {self.options.seed}: {self.done} tasks done by {self.options.roles} roles"
        yield f"{self.supervised.kills} kills of the supervisor, {events['adopted']} runs adopted"
        if self.options.overnight:
            yield "kills during a run: " + ", ".join(f"{n} {kind}" for kind, n in self.supervised.aim.hits.items())
            yield ", ".join(f"{events[name]} {name}" for name in ("restacked", "sent-back", "red")) + " events"
            yield f"{len(self.manager.moved_to('打回'))} rejections under two or more submitted tasks"
        yield f"{acts.total()} runs: " + ", ".join(f"{count} {act}" for act, count in acts.most_common())
        yield "the PM: " + ", ".join(f"{count} {name}" for name, count in self.manager.counts.items())
        yield ", ".join(f"{events[name]} {name}" for name in ("stale-save", "refused", "blocked", "landed")) + " events"
        yield f"{self.scenario.repo.git('rev-list', '--count', 'HEAD')} commits"
        yield f"the last supervisor saw {self.done - self.done_at_last_kill} tasks through:"
        for name, (first, _, last) in checks.levels(self.supervised.samples).items():
            yield f"  {name}: {first:.1f} in its second quarter, {last:.1f} in its last"


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.soak")
    parser.add_argument("--short", action="store_true", help="a small run, for CI")
    parser.add_argument("--overnight", action="store_true", help="with stacks and the tested queue")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", action="store_true", help="keep the project even if all is well")
    for name in FULL:
        parser.add_argument(f"--{name}", type=int)
    given = parser.parse_args()
    parser.set_defaults(**SHORT if given.short else FULL_OVERNIGHT if given.overnight else FULL)
    options = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that nothing is left running
    folder, began = Path(tempfile.mkdtemp(prefix="mdproto-soak-")).resolve(), time.monotonic()
    print(f"working in {folder}", file=sys.stderr)
    try:
        soak = Soak(folder, options)
        soak.run()
        found = checks.run_all(soak.scenario, soak.manager, soak.supervised)
    finally:
        end_processes_in(folder)
    print(*soak.figures(), f"{time.monotonic() - began:.0f} s in all", "", sep="\n")
    for name, faults in found.items():
        print(f"{len(faults):4} {name}", *(f"       {fault}" for fault in faults[:10]), sep="\n")
    failed = any(found.values())
    if not (failed or options.keep):
        shutil.rmtree(folder)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
