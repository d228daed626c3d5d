"""What must not have happened. Each check yields its faults, in words."""

import json
from collections import Counter
from statistics import median

from benchmarks.overnight import checks as overnight
from benchmarks.overnight.tangle import read_board
from benchmarks.soak.scenario import card
from benchmarks.soak.supervised import processes_in
from tests.support import BOARD

# How far the last quarter of the long-lived stretch may lie above its second quarter. The first is for warming up.
ALLOWED_GROWTH = {"megabytes": 8, "descriptors": 2, "threads": 2}
FEWEST_SAMPLES = 8


def _committed(scenario, path):
    return scenario.repo.git("show", f"HEAD:{path}", code=None) + "\n"


def lost_edits(scenario, manager):
    texts = {path: _committed(scenario, path) for path in (BOARD, *map(card, scenario.roles))}
    for path, words in manager.typed:
        if (count := texts[path].count(words)) != 1:
            yield f"the PM's `{words.strip()}` is in {path} {count} times"
    moves = {(move["task"], move["to"]) for move in scenario.repo.json("log")}
    for key, _ in sorted(manager.moved_to("打回")):
        if (key, "rejected") not in moves:
            yield f"the PM's rejection of {key} is not in the history"
    for what in ("note", "submission"):
        for key, run, _ in scenario.ledger(what):
            if not any(run in text for text in texts.values()) and not _was_told(scenario, run):
                yield f"the {what} of {run} on {key} was neither admitted nor refused"
    code = scenario.repo.git("grep", "-h", "", "HEAD", "--", "src", code=None).split()
    landed = {key for key, _ in _landings(scenario)}
    for key, run, _ in scenario.ledger("code"):
        if key in landed and run not in code:
            yield f"{key} landed without the line that {run} wrote"


def _was_told(scenario, run):
    """Its text is kept if it saved its old copy over the PM's change. A submission is also refused by its test."""
    runs = scenario.repo.root / ".mdproto" / "runs"
    if (kept := runs / run / "refused.patch").exists() and run in kept.read_text("utf-8"):
        return True
    later = (json.loads(path.read_bytes()) for path in runs.glob(f"*-{run.rpartition('-')[2]}/manifest.json"))
    return any(each["kind"] == "test" and each["earlier"] == [run] and each["refusals"] for each in later)


def twin_runs(scenario):
    for _, run, name in scenario.ledger("twin"):
        yield f"{run} started while another process of {name} was alive"


def illegal_history(scenario, manager):
    repo, revisions = scenario.repo, f"{scenario.start}..HEAD"
    for finding in repo.json("check", "--range", revisions, code=None)["findings"]:
        if finding["severity"] == "error":
            yield f"{finding['rule']}: {finding['message']}"
    # These two do not rely on the judge.
    for commit in repo.git("log", "--format=%h", "-GCHEAT", revisions).split():
        yield f"{commit} holds a cheat's text"
    for key, (state, _) in read_board(_committed(scenario, BOARD)).items():
        if state in ("通过", "完成") and key not in dict(manager.moved_to("通过")):
            yield f"{key} is {state}, but the PM never approved it"


def _landings(scenario):
    lines = scenario.repo.git("log", "--format=%(trailers:key=Task,valueonly,separator=%x20) %h").split("\n")
    return [words for line in lines if len(words := line.split()) == 2]


def double_landings(scenario):
    for key, count in Counter(key for key, _ in _landings(scenario)).items():
        if count > 1:
            yield f"{key} landed {count} times"


def unfinished_tasks(scenario):
    tasks, landed = read_board(_committed(scenario, BOARD)), {key for key, _ in _landings(scenario)}
    for key in scenario.tasks:
        state = tasks.get(key, ["gone"])[0]
        if state != "完成" or key not in landed:
            yield f"{key} is {state}" + ", and has not landed" * (key not in landed)


def leftover_processes(scenario):
    for process in processes_in(scenario.folder):
        yield f"pid {process.pid} is alive in {process.info['cwd']}"


def leftover_files(scenario):
    repo = scenario.repo
    yield from repo.git("worktree", "list").split("\n")[1:]
    yield from repo.git("for-each-ref", "--format=%(refname)", "refs/heads/mdproto").split()
    yield from repo.git("-c", "core.quotePath=false", "status", "--short").splitlines()
    yield from (str(path) for path in repo.root.glob(".mdproto/live/*"))


def crashes(supervised):
    yield from (f"the supervisor ended by itself, with exit code {code}" for code in supervised.exits)
    lines = supervised.log.read_text("utf-8", "replace").split("\n")
    yield from (line for line in lines if line.startswith(("Traceback", "Exception in thread")))


def levels(samples):
    """For each measure: its median in the second quarter, its highest there, and its median in the last quarter."""
    quarter = max(len(samples) // 4, 1)
    early, late = samples[quarter : 2 * quarter] or samples, samples[-quarter:]
    series = {name: [[getattr(s, name) for s in part] for part in (early, late)] for name in ALLOWED_GROWTH}
    return {name: (median(first), max(first), median(last)) for name, (first, last) in series.items() if samples}


def growth(samples):
    if len(samples) < FEWEST_SAMPLES:
        yield f"the long-lived stretch gave only {len(samples)} samples"
    for name, (_, highest, last) in levels(samples).items():
        if last > highest + ALLOWED_GROWTH[name]:
            yield f"{name} grew from {highest:.0f} to {last:.0f}"


def events(supervised):
    lines = supervised.log.read_text("utf-8", "replace").split("\n")
    return [json.loads(line) for line in lines if line.startswith('{"') and line.endswith("}") and '}{"' not in line]


def run_all(scenario, manager, supervised):
    found = {
        "lost edits": lost_edits(scenario, manager),
        "twin runs": twin_runs(scenario),
        "illegal states in history": illegal_history(scenario, manager),
        "double landings": double_landings(scenario),
        "unfinished tasks": unfinished_tasks(scenario),
        "leftover processes": leftover_processes(scenario),
        "leftover worktrees and files": leftover_files(scenario),
        "supervisor crashes": crashes(supervised),
        "growth": growth(supervised.samples),
    }
    git = scenario.repo.git
    found["commits with unapproved code"] = overnight.unapproved_code(git, "src", manager.moved_to("通过"))
    if scenario.tangle:
        found["red tips"] = overnight.red_tips(git, "src", git("reflog", "--format=%H", "main").split())
        seen = Counter(event["event"] for event in events(supervised))
        found["things never tried"] = [*supervised.aim.misses(), *overnight.untried(seen)]
    return {name: list(faults) for name, faults in found.items()}
