from datetime import datetime

import pytest

from mdproto.runners.codex import reset_time
from tests.runners.streams import read

STARTED = {"type": "thread.started", "thread_id": "abc-1"}
COMPLETED = {
    "type": "turn.completed",
    "usage": {"input_tokens": 400, "cached_input_tokens": 300, "output_tokens": 80},
}
LIMIT = "You’ve hit your usage limit."


@pytest.mark.parametrize(
    ("message", "kind"),
    [
        ("unexpected status 401 Unauthorized: Incorrect API key provided.", "fatal"),
        ("Quota exceeded. Check your plan and billing details.", "fatal"),
        ("Missing environment variable: `OPENAI_API_KEY`.", "fatal"),
        ("exceeded retry limit, last status: 429 Too Many Requests", "usage-limit"),
        (f"{LIMIT} Upgrade to Plus to continue using Codex, or try again later.", "usage-limit"),
        ("We’re currently experiencing high demand, which may cause temporary errors.", "failed"),
        ("unexpected status 529 <unknown status code>, url: http://127.0.0.1:401/v1", "failed"),
        ("Codex ran out of room in the model's context window.", "out-of-context"),
    ],
)
def test_a_failed_turn_is_told_by_its_message(message, kind):
    outcome = read("codex", STARTED, {"type": "turn.failed", "error": {"message": message}}).outcome(1)

    assert (outcome.kind, outcome.detail, outcome.session) == (kind, message, "abc-1")


def test_retries_warnings_and_the_agents_words_do_not_fail_a_turn():
    reader = read(
        "codex",
        STARTED,
        {"type": "error", "message": "Reconnecting... 1/5 (unexpected status 401)"},
        {"type": "item.completed", "item": {"type": "error", "message": "a warning"}},
        {"type": "item.completed", "item": {"type": "agent_message", "text": LIMIT}},
        COMPLETED,
    )

    assert (reader.outcome(0).kind, reader.outcome(0).tokens, reader.answer) == ("finished", 480, LIMIT)


@pytest.mark.parametrize(
    ("when", "expected"),
    [
        ("Try again at 7:23 PM.", datetime(2026, 12, 25, 19, 24)),
        ("or try again at 12:05 PM.", datetime(2026, 12, 25, 12, 6)),
        ("Try again at 11:59 PM.", datetime(2026, 12, 26, 0, 0)),
        ("Try again at Jan 1st, 2027 12:05 AM.", datetime(2027, 1, 1, 0, 6)),
        ("Try again at Feb 31st, 2027 1:05 AM.", None),
        ("Try again later.", None),
    ],
)
def test_the_reset_is_the_minute_after_the_local_time_given(when, expected):
    now = datetime(2026, 12, 25, 9, 30, 15)

    assert reset_time(f"{LIMIT} {when}", now) == (expected and expected.timestamp())
