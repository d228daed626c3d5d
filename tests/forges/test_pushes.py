"""A hosted remote limits pushes, so tasks that are at the same step share one."""

from itertools import pairwise

import pytest

from tests.supervisor.team import WORK, kinds
from tests.support import task

pytestmark = pytest.mark.forges
KEYS = "T1", "T2", "T3", "T4"
NO_TOKEN = {"MDPROTO_FORGE_TOKEN": "expired-token"}  # so that all are submitted before any is offered


def pushed(team, *args):
    """The events of a supervisor that runs until it is idle, and the refs of each of its pushes."""
    team.hub.pushes.clear()
    return team.supervise(*args), [refs for _, refs in team.hub.pushes]


def test_on_a_shared_board_four_pull_requests_cost_as_many_pushes_as_one(github):
    hub, shared = github.hub, ("--remote", "origin")
    github.begin(*map(task, KEYS), lease=600)
    github.supervise(*shared, env=NO_TOKEN)
    said, pushes = pushed(github, *shared)
    assert [sorted(refs) for refs in pushes] == [[f"refs/heads/{github.prefix}{k}" for k in KEYS], ["refs/heads/board"]]
    assert [event["url"] for event in kinds(said, "pull-request")] == [pull["html_url"] for pull in hub.pulls()]
    for pull in hub.pulls():
        hub.check(pull, "ci", "success")
        hub.review("rita", pull, "APPROVE")
    said, pushes = pushed(github, *shared)
    assert (len(pushes), len(kinds(said, "approved")), len(kinds(said, "landed"))) == (4, 4, 4)
    assert (len(github.landed()), github.git("ls-remote", "--heads", "origin", "mdproto*/*")) == (4, "")
    github.mdproto("check", "--range", "main..board")


def test_a_stack_is_pushed_at_once_and_so_is_its_restack(github):
    hub = github.hub
    above = (task(key, "待领取", "Claude1", f"- 依赖: {lower}") for lower, key in pairwise(KEYS))
    github.begin(task("T1"), *above, start_after="submitted")
    github.supervise(env=NO_TOKEN)
    assert [len(refs) for refs in pushed(github)[1]] == [4]
    hub.check(github.pull_of("T1"), "ci", "success")
    github.mdproto("task", "approve", "T1")
    assert [len(refs) for refs in pushed(github)[1]] == [3, 1]
    pulls = hub.pulls()[1:]
    assert [pull["base"]["ref"] for pull in pulls] == ["main", f"{github.prefix}T2", f"{github.prefix}T3"]
    for key, pull in zip(KEYS[1:], pulls, strict=True):
        assert github.git("diff", "--name-only", f"origin/{pull['base']['ref']}", pull["head"]["sha"]) == f"{key}.txt"


def test_a_branch_that_is_refused_holds_only_its_own_task_and_is_not_pushed_in_every_round(github):
    hub = github.hub
    github.begin(*map(task, KEYS))
    github.supervise(env=NO_TOKEN)
    (hub.bare / "hooks/update").write_text('#!/bin/sh\ncase "$1" in */T2) echo it has a secret; exit 1;; esac\n')
    supervisor = github.background()
    supervisor.until(lambda: len(supervisor.events("pull-request")) == 3 and "has a secret" in github.waits("T2"))
    hub.pushes.clear()
    hub.calls.clear()
    supervisor.until(lambda: sum(path.endswith("/pulls/1") for _, _, path in hub.calls) > 3)
    assert hub.pushes == []
    (hub.bare / "hooks/update").write_text("#!/bin/sh\n")
    github.mdproto("task", "reject", "T2", "--reason", "Take the secret out")
    supervisor.until(lambda: len(supervisor.events("pull-request")) == 4, 50)


def test_a_verdict_that_cannot_be_written_does_not_hold_the_others(github):
    hub = github.hub
    github.begin(task("T1"), task("T2"), task("T3"), pm_saves="verbs")
    github.supervise()
    for pull in hub.pulls():
        hub.review("rita", pull, "APPROVE")
    github.write("mdproto-board/协作/任务板.md", github.read().replace("任务 T2", "任务 T2, being typed"))
    assert sorted(event["task"] for event in kinds(github.supervise(), "approved")) == ["T1", "T3"]
    assert "being typed" in github.read()


def test_roles_with_their_own_tokens_have_a_push_each_in_whatever_order_their_tasks_come(github):
    github.agent(WORK, "Claude2", forge_token_env="SAMS")
    github.begin(*(task(key, owner=f"Claude{number % 2 + 1}") for number, key in enumerate(KEYS)))
    github.supervise(env=NO_TOKEN)
    github.env["SAMS"] = github.hub.tokens["sam"]
    pushed(github)
    branches = [(login, sorted(ref[-2:] for ref in refs)) for login, refs in github.hub.pushes]
    assert branches == [("bot", ["T1", "T3"]), ("sam", ["T2", "T4"])]


def test_an_approval_counts_though_the_restack_of_the_same_round_dismisses_it(github):
    hub = github.hub
    github.begin(task("T1"), task("T2", "待领取", "Claude1", "- 依赖: T1"), start_after="submitted")
    github.supervise()
    hub.check(github.pull_of("T1"), "ci", "success")
    github.mdproto("task", "approve", "T1")

    def review_and_dismiss(method, path):
        first, second = hub.pulls()
        if first["merged"] and path.endswith("/pulls/2/reviews") and not hub.reviews:
            hub.review("rita", second, "APPROVE")
        for _, review in hub.reviews:
            review["state"] = review["state"] if review["commit_id"] == second["head"]["sha"] else "DISMISSED"

    hub.upsets.append(review_and_dismiss)
    github.supervise()
    assert ([review["state"] for _, review in hub.reviews], github.state("T2")) == (["DISMISSED"], "approved")
