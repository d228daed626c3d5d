"""Graphs of tasks: each task, and those that it depends on."""

from itertools import pairwise
from random import Random


def layered(seed, tasks, layers):
    """Layers of equal width. Each task depends on one or two in the layer before its own."""
    random, keys = Random(seed), [f"T{n}" for n in range(1, tasks + 1)]
    rows = [keys[n * tasks // layers : (n + 1) * tasks // layers] for n in range(layers)]
    graph = dict.fromkeys(rows[0], ())
    for below, row in pairwise(rows):
        graph |= {key: tuple(random.sample(below, min(len(below), random.randint(1, 2)))) for key in row}
    return graph


def above(graph, bottom):
    """All that depend on it, directly or not. A graph lists each task after its dependencies."""
    found = []
    for key, needs in graph.items():
        if any(other == bottom or other in found for other in needs):
            found.append(key)
    return found


def bound(graph, seconds, slots):
    """No schedule beats the critical path, or all the work spread over the slots."""
    depth = {}
    for key, needs in graph.items():
        depth[key] = 1 + max((depth[other] for other in needs), default=0)
    return seconds * max(*depth.values(), len(graph) / slots)
