"""Planning a large board: the pure planner in this process, and `supervise --dry-run` as a whole."""

import json

from benchmarks.speed.boards import MDPROTO, OWNERS, SOLO, Task
from benchmarks.speed.timing import Case, require, timed_here
from mdproto.protocol.states import READY, SUBMITTED
from mdproto.supervisor.policy.planner import plan
from mdproto.supervisor.policy.state import PolicyState
from mdproto.supervisor.policy.world import Now, RoleView, TaskView, World


def _task(number, state=READY, **details):
    return TaskView(f"T{number}", state, (OWNERS[number % len(OWNERS)],), **details)


def one_chain(count):
    tasks = [_task(n, after=tuple(f"T{m}" for m in range(max(0, n - 3), n))) for n in range(count)]
    return tasks, lambda result: len(result.layers) == count and len(result.start) == 1


def _held_files(count, patterns):
    """A tenth of the tasks hold files. Each of the others is free to start, but for its last pattern."""
    held = count // 10
    tasks = [_task(n, SUBMITTED, files=patterns(n)) for n in range(held)]
    tasks += [_task(n, files=(*patterns(n)[:-1], patterns(n % held)[-1])) for n in range(held, count)]
    return tasks, lambda result: sum(wait.kind == "files" for wait in result.waiting.values()) == count - held


def patterns_in_folders(count):
    return _held_files(count, lambda n: (f"src/f{n}/**", f"tests/f{n}/*.py", f"docs/f{n}.md", f"web/f{n}/**/*.tsx"))


def patterns_in_one_folder(count):
    return _held_files(count, lambda n: (f"tests/test_f{n}_*.py", f"docs/*/f{n}.md", f"apps/*/f{n}/*.tsx"))


def pure(shape, count):
    """Timed once, as a second plan would find the patterns parsed."""
    tasks, is_right = shape(count)
    state = PolicyState(world=World({task.id: task for task in tasks}, {role: RoleView(role) for role in OWNERS}))
    result, sample = timed_here(lambda: plan(state, Now(0, 0)))
    require(is_right(result), shape.__name__)
    return sample


def dry_run(project):
    task = Task(len(project.tasks) + 1, "待领取", SOLO)
    project.tasks.append(task)
    project.save()
    project.give_runner("exit 1")
    project.mdproto("status")  # fills the caches, which a dry run only reads
    argv = [MDPROTO, "supervise", "--dry-run", "--json"]
    return Case(argv, lambda output: json.loads(output)["start"] == [task.id])
