import subprocess

import pytest

from mdproto.protocol.board import Board
from tests.support import task


@pytest.mark.parametrize(
    ("lines", "passes"),
    [
        (["- true  # lint", "- false"], False),
        (["- false", "- false || true"], False),
        (["- false  # it's first", '- echo "it\'s" || true'], False),
        (["- false", "- true; true"], False),
        (["- cd /", "- test $PWD = /  # the folder carries over"], True),
        (["```sh", "# a comment", "true", "false", "```"], False),
        (["```sh", "for n in 1 2; do", "test $n = 2", "done", "```"], False),
        (["```sh", "test a \\", "= a", "```"], True),
        (["```sh", 'test "a', "", '  # b" = "$(printf \'a\\n\\n  # b\')"', "```"], True),
        (["```sh", "grep -qx '  # b' <<END", "  # b", "END", "```"], True),
    ],
)
def test_a_test_of_several_lines_passes_only_if_each_does(lines, passes):
    accept = Board(task("T1", "待领取", "Claude1", "- 验收:", *(f"  {line}" for line in lines)))["T1"].accept
    assert (subprocess.run(["sh", "-c", accept]).returncode == 0) is passes
