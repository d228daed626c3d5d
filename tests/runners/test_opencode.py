import time
from datetime import UTC, datetime

import pytest

from tests.runners.streams import read


def event(kind, ago=0, **more):
    return {"type": kind, "sessionID": "ses_1", "timestamp": int((time.time() - ago) * 1000), **more}


def step(reason, ago=0):
    return event("step_finish", ago, part={"reason": reason, "tokens": {"total": 120}, "cost": 0.25})


def overflow():
    return [event("error", error={"name": "ContextOverflowError", "data": {"message": "no"}}), step("stop")]


def logged_limit(ago, small="false"):
    moment = datetime.fromtimestamp(time.time() - ago, UTC).isoformat()
    return (
        f'timestamp={moment} level=ERROR run=b4 message="stream error" providerID=anthropic small={small} '
        'agent=build error.error="AI_APICallError: This request would exceed your rate limit."'
    )


def test_the_steps_add_up():
    outcome = read("opencode", step("tool-calls"), step("stop")).outcome(0)

    assert (outcome.kind, outcome.tokens, outcome.cost, outcome.session) == ("finished", 240, 0.5, "ses_1")


def test_exit_0_in_the_middle_of_a_turn_is_no_finish():
    assert read("opencode", step("tool-calls")).outcome(0).kind == "failed"


def test_an_overflow_that_compaction_cured_is_no_failure_despite_exit_1():
    work = event("tool_use", part={"tool": "bash", "state": {"input": {"command": "ls"}}})
    reader = read("opencode", *[*overflow(), work] * 5, step("stop"))

    assert (reader.hopeless(), reader.outcome(1).kind) == (False, "finished")


def test_compacting_again_and_again_with_no_work_between_is_hopeless():
    reader = read("opencode", *overflow() * 3)

    assert (reader.hopeless(), reader.outcome(None).kind) == (True, "out-of-context")


@pytest.mark.parametrize(
    ("step_ago", "limit_ago", "small", "hopeless", "kind"),
    [
        (200, 100, "false", True, "usage-limit"),
        (200, 5, "false", False, "usage-limit"),
        (90, 100, "false", False, "failed"),
        (200, 100, "true", False, "failed"),
    ],
)
def test_sleeping_out_a_limit_on_the_main_model_is_hopeless_after_a_minute(step_ago, limit_ago, small, hopeless, kind):
    reader = read("opencode", step("tool-calls", step_ago), stderr=[logged_limit(limit_ago, small)])

    assert (reader.hopeless(), reader.outcome(None).kind) == (hopeless, kind)
