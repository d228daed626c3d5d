"""The hook that Claude Code and Codex call before each tool call of a supervised run.

It only tells the model early what admission would refuse later, so whatever it cannot work out, it allows.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from mdproto.project import storage
from mdproto.project.language import language
from mdproto.project.project import Project
from mdproto.project.run_context import RunContext
from mdproto.runners.tool_edits import DoesNotApply, ToolEdit, tool_edits

MOST_FINDINGS = 5


def verdict(project: Project, call: Mapping[str, Any]) -> dict[str, object] | None:
    """The hook's answer to a PreToolUse event, or None to stay out of the way."""
    run_context = project.run_context
    if not run_context:
        return None
    edits = tool_edits(call.get("tool_name"), call.get("tool_input"))
    objections = _objections(project, run_context, project.root / call.get("cwd", ""), edits) if edits else []
    # A notice is given once, so it must not go to a sub-agent, which cannot end the run.
    notices = [] if call.get("agent_id") else [f"mdproto: {text}" for text in run_context.take_notices()]
    if objections:
        reason = "\n".join(["mdproto refused this edit.", *objections[:MOST_FINDINGS], *notices])
        answer = {"permissionDecision": "deny", "permissionDecisionReason": reason}
    elif notices:
        # The call goes ahead: an agent that is told to stop still has to save and commit.
        answer = {"additionalContext": "\n".join(notices)}
    else:
        return None
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **answer}}


def _objections(project: Project, run_context: RunContext, cwd: Path, edits: Sequence[ToolEdit]) -> list[str]:
    from mdproto.project.actor import Actor
    from mdproto.project.check.judging import judge
    from mdproto.protocol.facts import Facts
    from mdproto.protocol.findings import errors

    before, root = run_context.base(), project.root.resolve()
    touched, texts = [], {}
    for edit in edits:
        file = (cwd / edit.path).resolve()
        if file.is_relative_to(root):
            path = file.relative_to(root).as_posix()
            touched.append(path)
            if before.layout.reads(path):
                with suppress(DoesNotApply):
                    texts[path] = edit.result(storage.read_text(cwd / (edit.source or edit.path)) or "")
        elif file.is_relative_to(run_context.home.resolve()):
            # A save there would be taken for the PM's.
            return [f"{file} is in the PM's checkout.\n  fix: Edit the copy in your worktree, {root}."]
    actor, facts = Actor((run_context.role,), run_context.run), Facts(touched=tuple(touched))
    now = project.working(before.layout).reusing(before) if texts else before
    found = errors(judge(project, before, now.replace(texts), actor, facts))
    # Report only the errors that this edit adds.
    old = Counter(f.identity for f in judge(project, before, now, actor)) if found else Counter()
    objections = []
    for finding in found:
        old[finding.identity] -= 1
        if old[finding.identity] < 0:
            objections.append(finding.as_text(language(before)))
    return objections
