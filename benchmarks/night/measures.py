"""Each measure works one project to its end, and yields its figures."""

import time
from math import log2
from random import Random
from typing import NamedTuple

from benchmarks.night import graphs
from benchmarks.night.project import OVERNIGHT, SLOTS, Project

TIME_TARGET = 1.25


class Figure(NamedTuple):
    name: str
    value: object
    target: str = ""  # none for one that is only shown
    met: bool = True


def exactly(name, value, target):
    return Figure(name, value, str(target), value == target)


def night(folder, graph, seconds, timed=False, one_file=False):
    project, count = Project(folder, graph, seconds, OVERNIGHT, one_file), len(graph)
    took, _ = project.supervise()
    yield exactly("submitted with no person present", project.submitted(), count)
    if seconds:
        least = graphs.bound(graph, seconds, SLOTS)
        ratio = Figure(f"time over the bound: {took:.1f} s over {least:g} s", f"{took / least:.2f}")
        yield ratio._replace(target=f"{TIME_TARGET} or less", met=took / least <= TIME_TARGET) if timed else ratio
    began = time.monotonic()
    yield exactly("visits to land all", project.visits_to_land(), 1)
    yield Figure("seconds from the approval until all have landed", f"{time.monotonic() - began:.1f}")
    yield exactly("commits", len(project.landed()), count)
    yield exactly("agent runs per task", project.runs("agent") / count, 1)
    yield exactly(f"suite runs for a green batch of {count}", project.runs("suite"), 1)


def by_default(folder, graph, one_file=False):
    project = Project(folder, graph, 0, {}, one_file)
    project.supervise()
    yield Figure("submitted with no person present", project.submitted())
    visits = project.visits_to_land()
    yield Figure("visits to land all", visits, met=visits is not None)


def setbacks(folder, graph, seed):
    """The PM rejects the task with most on top of it. Then all are approved, and one of them breaks the suite."""
    project, count = Project(folder, graph, 0, OVERNIGHT), len(graph)
    lowest = max(graph, key=lambda key: len(graphs.above(graph, key)))
    culprit = Random(seed).choice([key for key in graph if key != lowest])
    (project.home / f"{culprit}.bad").touch()
    project.supervise()

    project.mdproto("task", "reject", lowest, "--reason", "once more")
    restacked = {event["task"] for event in project.supervise()[1] if event["event"] == "restacked"}
    yield exactly(f"restacked after {lowest} is rejected", len(restacked), len(graphs.above(graph, lowest)))
    yield exactly("more agent runs for those restacks", project.runs("agent") - count - 1, 0)

    project.visit()
    runs, most = project.runs("suite"), int(2 * log2(count) + 3)
    yield Figure(f"suite runs for a batch of {count} with one culprit", runs, f"{most} or less", runs <= most)
    waiting = {culprit, *graphs.above(graph, culprit)}
    yield exactly(f"landed: all but {culprit} and those above it", set(project.landed()) == {*graph} - waiting, True)
    yield exactly("more visits to land the rest", project.visits_to_land(), 1)
