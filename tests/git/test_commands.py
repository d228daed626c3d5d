"""What the words of a git command say that it would change."""

import pytest

from mdproto.git.commands import Command

READING = """submodule
submodule --quiet status
notes list
clean -nd
apply --check x.patch
format-patch -1 --stdout
sparse-checkout list
lfs ls-files
stash show -p
commit --help"""
WRITING = """submodule --quiet update
notes add -m x
clean -fd
apply --stat --apply x.patch
format-patch -1
sparse-checkout set src
stash"""
SHARED = """gc --prune=now
prune
replace HEAD main
submodule deinit -f lib
fetch --tags --force
config rename-section remote.a remote.b"""
NOT_SHARED = """gc
prune -n
replace -l
submodule update --init
fetch --tags
config -f .gitmodules --remove-section submodule.lib"""


@pytest.mark.parametrize(("lines", "expected"), [(READING, False), (WRITING, True)], ids=["reading", "writing"])
def test_commands_that_change_a_checkout(lines, expected):
    assert [line for line in lines.split("\n") if Command(line.split()).changes_files() != expected] == []


@pytest.mark.parametrize(("lines", "expected"), [(SHARED, True), (NOT_SHARED, False)], ids=["shared", "own"])
def test_commands_that_change_what_all_worktrees_share(lines, expected):
    assert [line for line in lines.split("\n") if Command(line.split()).changes_what_is_shared() != expected] == []
