"""Findings as underlines, and the code actions at a place."""

from __future__ import annotations

from collections.abc import Sequence

from lsprotocol import types

from mdproto.errors import Problem
from mdproto.lsp import fixes, moves
from mdproto.lsp.buffer import Buffer
from mdproto.lsp.view import Suggestion, View
from mdproto.protocol.findings import ERROR, Finding
from mdproto.wording import editor

Severity = types.DiagnosticSeverity
Kind = types.CodeActionKind
ACTION_KINDS = [Kind.QuickFix, Kind.RefactorRewrite]
_MOST_UNDERLINES = 500
_MOST_FINDINGS_TO_FIX = 5


def _underline(buffer: Buffer, line: int, message: str, severity: Severity, code: str | None) -> types.Diagnostic:
    return types.Diagnostic(buffer.range(*buffer.words_span(line - 1)), message, severity, code, source="mdproto")


def _of_finding(view: View, finding: Finding) -> types.Diagnostic:
    severity = Severity.Error if finding.severity == ERROR else Severity.Warning
    return _underline(view.buffer, finding.line, "\n".join(finding.words(view.lang)), severity, finding.rule)


def of_problem(buffer: Buffer, problem: Problem) -> types.Diagnostic:
    return _underline(buffer, 1, f"{problem.message}\n{problem.fix}", Severity.Error, None)


def of_findings(view: View, findings: Sequence[Finding]) -> list[types.Diagnostic]:
    here = sorted((f for f in findings if f.path == view.buffer.path), key=lambda f: f.severity != ERROR)
    underlines = [_of_finding(view, finding) for finding in here[:_MOST_UNDERLINES]]
    for key in view.draft.behind[:_MOST_UNDERLINES] if view.is_board else ():
        line = task.line if (task := view.files.board.get(key)) else 1
        underlines.append(_underline(view.buffer, line, view.say(editor.BEHIND, task=key), Severity.Information, None))
    return underlines


def code_actions(view: View, findings: Sequence[Finding], params: types.CodeActionParams) -> list[types.CodeAction]:
    buffer, place = view.buffer, params.range
    actions: list[types.CodeAction] = []

    def wanted(kind: Kind) -> bool:
        return not params.context.only or any(kind.value.startswith(asked) for asked in params.context.only)

    def action(offer: Suggestion, kind: Kind) -> types.CodeAction:
        edit = types.WorkspaceEdit(changes={buffer.uri: [buffer.edit(splice) for splice in offer.splices]})
        return types.CodeAction(offer.title, kind, edit=edit)

    here = [f for f in findings if f.path == buffer.path]
    selected = [f for f in here if place.start.line <= _underlined_line(buffer, f) <= place.end.line]
    for finding in selected[:_MOST_FINDINGS_TO_FIX] if wanted(Kind.QuickFix) else ():
        for number, offer in enumerate(fixes.offers(view, finding)):
            if all(offer.title != other.title for other in actions):
                fix = action(offer, Kind.QuickFix)
                fix.diagnostics, fix.is_preferred = [_of_finding(view, finding)], number == 0
                actions.append(fix)
    if wanted(Kind.RefactorRewrite):
        actions += [action(offer, Kind.RefactorRewrite) for offer in moves.offers(view, buffer.offset(place.start))]
    return actions


def _underlined_line(buffer: Buffer, finding: Finding) -> int:
    """The line that is underlined: the last one, for a task that was removed from the end."""
    return buffer.position(buffer.line_span(finding.line - 1)[0]).line
