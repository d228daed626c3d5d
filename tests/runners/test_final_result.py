"""A CLI that stays alive after its final result."""

import pytest

from mdproto.supervisor.policy.actions import Terminate
from mdproto.supervisor.policy.stopping import LINGER
from tests.runners.streams import read
from tests.supervisor.policy.test_policy import Story, kinds, view

RESULT = {"type": "result", "is_error": False, "total_cost_usd": 0.5, "modelUsage": {"m": {"inputTokens": 7}}}
INTERRUPTED = {"type": "result", "is_error": True, "terminal_reason": "aborted_streaming"}


@pytest.mark.parametrize(
    ("name", "final", "more", "kind"),
    [
        ("claude", RESULT, {"type": "system", "subtype": "init", "session_id": "s"}, "finished"),
        ("codex", {"type": "turn.completed"}, {"type": "turn.started"}, "finished"),
        ("codex", {"type": "turn.failed", "error": {"message": "status 401"}}, {"type": "turn.started"}, "fatal"),
        ("gemini", {"type": "result", "status": "success"}, {"type": "tool_use", "tool_name": "ls"}, "finished"),
        ("opencode", {"type": "step_finish", "part": {"reason": "stop"}}, {"type": "step_start"}, "finished"),
    ],
)
def test_a_result_is_final_until_another_turn_begins(name, final, more, kind):
    assert read(name, more, final).has_final_result()
    assert read(name, more, final).outcome(None).kind == kind
    assert not read(name, final, more).has_final_result()


def test_ending_an_idle_claude_does_not_replace_its_result():
    outcome = read("claude", RESULT, INTERRUPTED).outcome(None)
    assert (outcome.kind, outcome.cost) == ("finished", 0.5)


def test_it_is_ended_after_a_short_silence_which_more_output_restarts():
    story = Story(view("T1"))
    story.tick()
    assert kinds(story.tick(LINGER * 2)) == []
    told = {"heard": {"r1": story.now.awake}, "answered": ("r1",)}
    assert kinds(story.tick(LINGER - 1, **told)) == []
    assert [action.ending for action in story.tick(1, **told) if isinstance(action, Terminate)] == ["lingered"]
