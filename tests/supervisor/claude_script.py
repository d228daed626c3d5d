"""A shell script that speaks as Claude Code does, for runs that have a cost and a conversation."""

import json
import shlex

from tests.supervisor.team import front_matter
from tests.support import CARDS


def _emit(event):
    return f"printf '%s\\n' {shlex.quote(json.dumps(event))}\n"


INIT = _emit({"type": "system", "subtype": "init", "session_id": "abc-1"})


def says(text):
    return _emit({"type": "assistant", "message": {"content": [{"type": "text", "text": text}]}})


def calls(command):
    block = {"type": "tool_use", "name": "Bash", "input": {"command": command}}
    return _emit({"type": "assistant", "message": {"content": [block]}})


def costs(dollars, tokens=1200):
    return _emit({"type": "result", "total_cost_usd": dollars, "modelUsage": {"m": {"inputTokens": tokens}}})


def as_claude(team, script, role="Claude1", **settings):
    team.agent(INIT + script, role)
    matter = front_matter({"runner": "claude", "command": [str(team.out / f"{role}.sh")], **settings})
    team.write(CARDS[role], matter + team.read(CARDS[role]).split("---\n", 2)[2])
