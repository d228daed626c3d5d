"""Aiming kills at restacks and at the queue's tests, which random moments would seldom hit."""

import json
from collections import Counter
from contextlib import suppress

KINDS = ("restack", "queue")


def open_runs(root):
    """The kinds of the runs that have started in this project, and whose end has not been dealt with."""
    found = set()
    for marker in root.glob(".mdproto/live/*.json"):
        with suppress(OSError, ValueError):
            found.add(json.loads((root / ".mdproto/runs" / marker.stem / "manifest.json").read_text())["kind"])
    return found


class Aim:
    def __init__(self, random):
        self.random, self.hits = random, Counter()

    def delay(self, root, due):
        """Seconds until the kill, if a run is open here of a kind that has been hit less often than is due."""
        kind = next((kind for kind in open_runs(root) if kind in KINDS and self.hits[kind] < due), None)
        # The first is sure to hit. Others may also fall just after the test, when its result is acted on.
        return kind and (self.random.uniform(0, 0.7) if self.hits[kind] else 0)

    def note_kill(self, root):
        """While no supervisor is there to close a run."""
        self.hits.update(open_runs(root))

    def misses(self):
        yield from (f"no kill fell during a {kind} run" for kind in KINDS if not self.hits[kind])
