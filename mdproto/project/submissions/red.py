"""Which branches are red, as far as this machine knows."""

from __future__ import annotations

from mdproto.project.project import Project
from mdproto.project.setting_values import setting_word
from mdproto.project.submissions import submission, tested
from mdproto.protocol.snapshot import Snapshot


def red_branches(project: Project, files: Snapshot) -> dict[str, tested.SuiteRun]:
    """A failure stops counting once no work lands on that branch, or no suite is set for it."""
    if not (failed := {target: last for target, last in tested.suite_runs(project).items() if not last.passed}):
        return {}
    roles = (None, *files.roles.values())
    with_a_suite = (role for role in roles if any(setting_word(files, key, role) for key in ("verify", "accept")))
    targets = {submission.target_of(project, files, role) for role in with_a_suite}
    return {target: last for target, last in failed.items() if target in targets}
