import pytest

from mdproto.errors import Problem
from mdproto.runners import registry


def test_installed_clis_are_found_without_being_run(tmp_path, monkeypatch):
    for name, mode in [("codex", 0o755), ("gemini", 0o644)]:
        (tmp_path / name).write_text(f"#!/bin/sh\n: > {tmp_path}/ran\n")
        (tmp_path / name).chmod(mode)
    monkeypatch.setenv("PATH", str(tmp_path))

    assert registry.installed() == ["codex"]
    assert not (tmp_path / "ran").exists()


def test_an_unknown_runner_is_refused_with_the_known_ones():
    with pytest.raises(Problem) as refused:
        registry.runner("base")

    assert "command, claude, codex, gemini, opencode" in refused.value.fix
