"""What the PM and other machines do while a supervisor waits for the forge."""

import copy
from concurrent.futures import ThreadPoolExecutor

import pytest

from mdproto.forges.gitea import connect
from tests.supervisor.team import kinds
from tests.support import BOARD, task

pytestmark = pytest.mark.forges
KEYS = "T1", "T2", "T3"
SHARED = "--remote", "origin"


def another_machine(team):
    other = copy.copy(team)
    other.root = team.root.parent / "other"
    team.git("clone", "-q", "-c", "mdproto.role=PM", team.git("remote", "get-url", "origin"), other.root)
    other.mdproto("init")
    return other


def during(hub, method, end, action):
    """Call `action` once, before the first such request is answered, once every task has its pull request."""

    def upset(its_method, path):
        if its_method == method and path.endswith(end) and len(hub.rows) == len(KEYS):
            hub.upsets.remove(upset)
            action()

    hub.upsets.append(upset)


def all_approved(team, *args):
    team.begin(*map(task, KEYS), lease=600, sync_interval=60)
    team.supervise(*args)
    for pull in team.hub.pulls():
        team.hub.check(pull, "ci", "success")
    team.mdproto("task", "approve", *KEYS, *args)


@pytest.mark.parametrize("how", ["verb", "editor", "another machine"])
def test_a_task_that_is_blocked_while_others_are_merged_is_not_merged(github, how):
    args = SHARED if how == "another machine" else ()
    all_approved(github, *args)
    pm = another_machine(github) if args else github

    def block():
        if how == "editor":
            above, heading, rest = github.read().partition("### T2")
            github.write(
                f"mdproto-board/{BOARD}", above + heading + rest.replace("通过", "阻塞\n- 备注: 阻塞: wait", 1)
            )
        else:
            pm.mdproto("task", "block", "T2", "--reason", "wait", *args)

    during(github.hub, "PUT", "/merge", block)
    github.supervise(*args)
    assert (github.landed(), github.state("T2")) == (["T1: 任务 T1", "T3: 任务 T3"], "blocked")


def test_only_one_machine_asks_for_each_merge(github):
    all_approved(github, *SHARED)
    other, started = another_machine(github), []

    def let_the_other_look():
        started.append(supervisor := other.background(*SHARED))
        supervisor.until(lambda: merges()[1:] or "is leased" in other.mdproto("status").stdout)

    def merges():
        return [path for _, method, path in github.hub.calls if method == "PUT"]

    during(github.hub, "PUT", "/merge", let_the_other_look)
    assert len(kinds(github.supervise(*SHARED), "landed")) == 3
    assert (len(merges()), started[0].events("landed")) == (3, [])
    assert github.git("ls-remote", "origin", "refs/mdproto/leases/*") == ""


@pytest.mark.parametrize("event", ["pull-request", "blocked"])
def test_what_another_machine_has_written_meanwhile_is_neither_written_nor_said_again(github, event):
    hub, said = github.hub, []
    github.begin(*map(task, KEYS), lease=600, sync_interval=60)
    github.supervise(*SHARED, env={"MDPROTO_FORGE_TOKEN": "expired"} if event == "pull-request" else {})
    for pull in hub.pulls():
        hub.close(pull)
    other = another_machine(github)
    during(
        hub, "GET", "/status" if event == "pull-request" else "/pulls/3", lambda: said.extend(other.supervise(*SHARED))
    )
    assert kinds(github.supervise(*SHARED), event) == []
    assert [each["task"] for each in kinds(said, event)] == list(KEYS)
    assert (len(hub.pulls()), github.read().count("was closed")) == (3, 3 * (event == "blocked"))


@pytest.mark.parametrize("is_long_ago", [False, True])
def test_the_machine_that_ran_a_task_has_a_lease_in_which_to_open_its_pull_request(github, is_long_ago):
    github.begin(task("T1"), lease=600)
    when = {"GIT_COMMITTER_DATE": "2020-01-01T00:00:00Z"} if is_long_ago else {}
    github.supervise(*SHARED, env={"MDPROTO_FORGE_TOKEN": "expired", **when})
    other = another_machine(github)
    other.git("branch", "mdproto/T1", "origin/mdproto/T1")  # as somebody who reviews it there would
    other.supervise(*SHARED)
    assert (len(github.hub.pulls()), "the machine that ran it" in other.waits("T1")) == (is_long_ago, not is_long_ago)
    github.supervise(*SHARED)
    assert len(github.hub.pulls()) == 1


def test_of_two_pull_requests_that_gitea_makes_at_once_the_first_stands(gitea):
    hub = gitea.hub
    gitea.begin(task("T1"))
    gitea.git("push", "-q", "origin", "board")

    def create():
        return connect(hub.site, hub.slug, hub.tokens["bot"], "").create("board", "main", "A title", "").number

    with ThreadPoolExecutor() as pool:
        asked = [pool.submit(create) for _ in range(3)]
    refused = [each.exception().status for each in asked if each.exception()]  # it had made the first by then
    assert ({each.result() for each in asked if not each.exception()}, set(refused) - {409}) == ({1}, set())
    assert [pull["number"] for pull in hub.pulls() if pull["state"] == "open"] == [1]
