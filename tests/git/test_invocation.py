import shlex

import pytest

from mdproto.git.invocation import is_amend


@pytest.mark.parametrize("line", ["commit --amend", "commit -am x --amen", "commit -mm --amend", "commit -S --amend"])
def test_an_amend_is_recognised(line):
    assert is_amend(shlex.split(line))


@pytest.mark.parametrize(
    "line",
    ["", "merge --amend", "commit --all", "commit -qam --amend", "commit -- --amend", "commit --amend --no-amend"],
)
def test_other_commands_and_values_are_no_amend(line):
    assert not is_amend(shlex.split(line))
