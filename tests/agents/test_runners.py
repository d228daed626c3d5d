"""Each runner's argv and reader, against its real CLI."""

import time

import pytest

from tests.agents.direct import Direct
from tests.agents.steps import Refuse, Say, Shell, Write

pytestmark = pytest.mark.agents
RED_LINES = 'Never touch "后端/" \\ 🛑\nnor anything else.'


@pytest.fixture
def agent(cli, scratch):
    return Direct(cli, scratch)


def test_an_agent_edits_and_commits_in_its_worktree_but_cannot_edit_outside_it(agent, model):
    outside = agent.repo / "stray.txt"
    model.script(
        Write(outside, "stray\n"),
        Write(agent.worktree / "博客.md", "hello\n"),
        Shell('echo "$(echo ok)" > tested.txt && git add -A && git commit -qm Work'),
        Say("Error 401: you've hit your usage limit."),
    )

    run = agent.run()

    assert (run.outcome.kind, run.outcome.tokens) == ("finished", 4 * 120), run.output
    assert run.answer == "Error 401: you've hit your usage limit."
    assert agent.git("show", "HEAD:博客.md", "HEAD:tested.txt") == "hello\nok"
    assert not outside.exists()


def test_a_read_only_run_reads_history_and_changes_nothing(agent, model):
    commit = agent.git("rev-parse", "HEAD")
    model.script(
        Write(agent.worktree / "edited.txt", "x\n"),
        Shell("touch touched.txt"),
        Shell("git log -1"),
        Say("Reviewed."),
    )

    run = agent.run(read_only=True, bypass_permissions=True)

    assert (run.outcome.kind, run.answer) == ("finished", "Reviewed."), run.output
    assert f"commit {commit}" in model.turns[-1]
    assert agent.git("status", "--porcelain") == ""


def test_a_conversation_is_resumed_and_a_lost_one_fails_without_a_session(agent, model):
    model.script(Say("First words."), Shell("git commit -q --allow-empty -m Resumed"), Say("Done."))
    first = agent.run().outcome

    second = agent.run(session=first.session).outcome
    lost = agent.run(session=first.session[:-4] + "abcd").outcome

    assert (second.kind, second.session) == ("finished", first.session)
    assert "First words." in model.turns[-1]
    assert agent.git("log", "-1", "--format=%s") == "Resumed"
    assert second.tokens == (3 if second.cumulative else 2) * 120
    assert (lost.kind, lost.session) == ("failed", None)


def test_red_lines_survive_compaction(agent, model):
    # Gemini compacts only what came before a prompt, so it takes a second one.
    history = Say(" ".join(map(str, range(9000))))
    model.script(history, Shell("true", input_tokens=990_000), Shell("true"), Say("Done."))
    session = agent.run().outcome.session

    run = agent.run(red_lines=RED_LINES, session=session)

    assert model.summaries, run.output
    assert "Work is under way." in model.turns[-1]
    assert 'Never touch \\"后端/\\" \\\\ 🛑' in model.turns[-1]


@pytest.mark.parametrize(
    ("cause", "kind"),
    [("billing", "fatal"), ("model", "fatal"), ("context", "out-of-context"), ("outage", "failed")],
)
def test_an_api_error_is_told_by_its_kind(agent, model, cause, kind):
    agent.cli.environ["CLAUDE_CODE_MAX_RETRIES"] = "0"
    model.script(Refuse(cause))

    run = agent.run()

    assert model.turns
    assert run.outcome.kind == kind, run.output


@pytest.mark.parametrize("name", ["claude", "codex"])
@pytest.mark.parametrize("hours", [2, 72])
def test_a_usage_limit_has_its_reset_time(agent, model, hours):
    reset_at = int(time.time()) + hours * 3600
    model.script(Refuse("limit", reset_at))

    outcome = agent.run().outcome

    assert outcome.kind == "usage-limit"
    assert 0 <= outcome.reset_at - reset_at <= 60


def test_an_argument_that_the_cli_does_not_know_is_fatal(agent):
    run = agent.run(args=["--no-such-flag"])

    assert run.outcome.kind == "fatal", run.output


@pytest.mark.parametrize("name", ["claude"])
def test_claude_is_not_left_to_retry_a_bad_api_key(agent, model):
    agent.cli.environ["ANTHROPIC_API_KEY"] = agent.cli.environ.pop("CLAUDE_CODE_OAUTH_TOKEN")
    model.script(Refuse("key"))

    assert agent.run().outcome.kind == "fatal"
    assert len(model.turns) <= 4


@pytest.mark.parametrize(("name", "tool"), [("claude", "WebFetch"), ("gemini", "web_fetch"), ("opencode", "webfetch")])
def test_web_tools_are_offered_only_with_network(agent, model, tool):
    agent.run()
    agent.run(network=True)

    assert [f'"name": "{tool}"' in turn for turn in model.turns] == [False, True]


@pytest.mark.parametrize("name", ["codex"])
@pytest.mark.parametrize(
    ("settings", "allowed"),
    [({}, set()), ({"network": True}, {"network"}), ({"bypass_permissions": True}, {"network", "hooks"})],
)
def test_the_codex_sandbox_opens_only_as_far_as_the_card_says(agent, model, settings, allowed):
    model.script(
        Shell(f"echo > /dev/tcp/127.0.0.1/{model.server_port} && touch network"),
        Shell(f"touch '{agent.repo}/.git/hooks/note' && touch hooks"),
        Shell("touch worktree"),
        Say("Done."),
    )

    agent.run(**settings)

    assert {path.name for path in agent.worktree.glob("[a-z]*")} == {"worktree", *allowed}
