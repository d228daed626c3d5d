import pytest

from tests.runners.streams import read

INIT = {"type": "init", "session_id": "abc-1"}


def piece(text, role="assistant"):
    return {"type": "message", "role": role, "content": text, "delta": True}


def test_the_answer_is_the_pieces_since_the_last_tool_call():
    reader = read(
        "gemini",
        INIT,
        piece("the prompt", role="user"),
        piece("Looking."),
        {"type": "tool_use", "tool_name": "read_file", "parameters": {"file_path": "a"}},
        piece("All"),
        piece(" "),
        piece("done."),
        {"type": "result", "status": "success", "stats": {"total_tokens": 480}},
    )

    assert (reader.answer, reader.outcome(0).kind, reader.outcome(0).tokens) == ("All done.", "finished", 480)


@pytest.mark.parametrize(
    ("exit_code", "kind"),
    [(145, "fatal"), (147, "fatal"), (173, "usage-limit"), (244, "failed"), (1, "failed")],
)
def test_the_exit_code_is_the_http_status(exit_code, kind):
    failure = {"type": "result", "status": "error", "error": {"message": "[API Error: no]"}}

    assert read("gemini", INIT, failure).outcome(exit_code).kind == kind


@pytest.mark.parametrize(("exit_code", "kind"), [(41, "fatal"), (55, "fatal"), (42, "failed")])
def test_no_login_or_trust_is_fatal_but_a_lost_session_is_not(exit_code, kind):
    assert read("gemini", stderr=["It will not start."]).outcome(exit_code).kind == kind
