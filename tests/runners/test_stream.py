import pytest

from mdproto.runners.registry import AGENT_CLIS
from tests.runners.streams import read

TYPES = (
    *("system", "assistant", "result", "rate_limit_event", "thread.started", "item.completed"),
    *("turn.completed", "turn.failed", "init", "message", "tool_use", "text", "step_finish", "error"),
)
FIELDS = ("message", "item", "part", "error", "errors", "usage", "stats", "modelUsage", "api_error_status")


@pytest.mark.parametrize("name", AGENT_CLIS)
def test_broken_lines_and_unknown_shapes_are_passed_over(name):
    lines = ["", "a banner", '{"type":"res{"type":"assistant"}', "[" * 100_000, "[1]", "null"]
    values = [None, 1, "text", [], [None], {}, {"content": [1], "type": "file_change", "changes": [1]}]
    events = [{"type": kind, **dict.fromkeys(FIELDS, value)} for kind in TYPES for value in values]

    assert read(name, *lines, *events).outcome(1).kind == "failed"


@pytest.mark.parametrize("name", AGENT_CLIS)
def test_exit_0_without_a_finished_turn_is_a_failure_that_quotes_stderr(name):
    outcome = read(name, stderr=["\x1b[91mout of memory\x1b[0m", "    at main (cli.js:1)"]).outcome(0)

    assert (outcome.kind, outcome.detail) == ("failed", "ended before its turn did: out of memory")


def test_a_session_that_would_read_as_a_flag_is_dropped():
    assert read("codex", {"type": "thread.started", "thread_id": "--last"}).outcome(1).session is None


def test_stderr_is_no_refusal_once_the_agent_has_acted():
    acted = {"type": "item.started", "item": {"type": "command_execution", "command": "cargo --bad"}}
    complaint = ["error: unexpected argument '--bad' found"]

    assert read("codex", stderr=complaint).outcome(2).kind == "fatal"
    assert read("codex", acted, stderr=complaint).outcome(2).kind == "failed"
