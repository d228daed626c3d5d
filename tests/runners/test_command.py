import pytest

from tests.runners.streams import read


@pytest.mark.parametrize(
    ("exit_code", "kind"),
    [(0, "finished"), (75, "usage-limit"), (78, "fatal"), (1, "failed"), (-9, "failed"), (None, "failed")],
)
def test_the_exit_code_alone_says_how_it_ended(exit_code, kind):
    assert read("command", "usage limit reached: 401").outcome(exit_code).kind == kind


def test_a_failure_quotes_the_end_of_both_outputs():
    reader = read("command", *["noise\n"] * 1000, "building\n", stderr=["no such file"])

    detail = reader.outcome(3).detail

    assert detail.startswith("exit 3: ")
    assert detail.endswith("building\nno such file")
    assert len(detail) < 700
    assert reader.last_action == "no such file"


def test_the_answer_is_the_last_64_kb_of_stdout():
    reader = read("command", "x" * 100_000, "", '{"verdict": "approve"}\r\n', stderr=["a warning"])

    assert len(reader.answer) == 64 * 1024
    assert reader.answer.endswith('x\n\n{"verdict": "approve"}')
