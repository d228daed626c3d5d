"""The English wording of every finding: what is wrong, and its fix."""

from __future__ import annotations

from collections.abc import Mapping

from mdproto.protocol import messages_zh
from mdproto.protocol.vocabulary import Lang

SUGGESTION = "Did you mean {near}? "
_ASK = "Undo it, and ask the PM for the change."

# fmt: off
ENGLISH: dict[str, tuple[str, str]] = {
    "not-utf8": ("this file is not UTF-8 text", "Save it as UTF-8."),
    "too-large": ("the board has more than {limit} tasks", "Move finished tasks to another file."),
    "unclosed-fence": ("this code fence is never closed", "Add the closing fence."),
    "unclosed-comment": ("this comment is never closed", "Add `-->` before the end of the paragraph."),
    "conflict-markers": ("a merge conflict is still in this file", "Keep one side, and delete the markers."),
    "status-without-id": (
        "`{text}` stands under a heading that is not a task",
        "Make the heading level 2 to 4 and start it with an id: `### T12 · Title`."),
    "unclear-status": (
        "the status of {task}, `{value}`, starts with {state} and then runs on",
        "If {state} is meant, set the rest off: `{state} (remark)`. If not, write the state that is."),
    "unread-shape": (
        "tasks in a table or a checkbox list are not read",
        "Give each task a heading, `### T12 · Title`, with its fields below."),
    "unknown-project-status": (
        "PROJECT_STATUS `{value}` is unknown, so nothing is launched", "Write ACTIVE, PAUSED or DONE."),
    "bad-role-name": (
        "`{role}` cannot be a role's name",
        "Name the card AREA-NAME.md, or set `role:`, using letters, digits, `.`, `_` and `-`."),
    "duplicate-role": ("{role} has a second card, {other}", "Remove one, or give it another `role:`."),
    "stop-now-is-set": (
        "STOP_NOW holds `{value}`, which does stop {role}", "Leave it empty, or a comment, to let {role} work."),
    "duplicate-id": ("{task} is already the id of a task above", "Give this task an id of its own."),
    "missing-status": ("{task} has no status", "Add a line such as `- 状态: 草稿` or `- Status: draft`."),
    "unknown-status": ("the status of {task}, `{value}`, is not one state", "Write one of: {known}."),
    "doubled-status": ("{task} has a second status", "Keep one status line."),
    "no-owner": ("{task} has no owner, so nobody will take it", "Run `mdproto task assign {task} ROLE`."),
    "unknown-owner": (
        "the owner of {task}, {owner}, has no card",
        "Name a role, or add {folder}/AREA-{owner}.md with a `STOP_NOW:` line."),
    "unclear-value.priority": (
        "the priority of {task} cannot be read, and counts as P2", "Write P0 to P9, or high, medium or low."),
    "unclear-value.limit": ("this limit of {task} cannot be read, and is ignored", "Write a whole number from 1."),
    "unclear-value.after": (
        "the dependencies of {task} are read as: {read}", "List the ids first, and put remarks in brackets."),
    "heading-space": (
        "{task} is read as a task, but markdown viewers will not show its heading",
        "Start the line with the `#` signs and one ordinary space."),
    "unknown-dependency": ("{task} → {other}: there is no task {other}", "Correct the id, or remove it."),
    "dependency-cycle": ("these tasks wait for each other: {cycle}", "Remove one of the dependencies."),
    "deadlock": (
        "{task} is meant to unblock {other}, but depends on it", "Remove {other} from the dependencies of {task}."),
    "late-dependency": (
        "{task} has already started, so its code does not build on {other}",
        "Block {task} if it has to wait for {other}."),
    "dependency-open.unfinished": ("{task} waits for {other}, which is not approved yet", "Take another task."),
    "dependency-open.blocked": ("{task} waits for {other}, which is blocked", "The PM has to unblock {other}."),
    "dependency-open.abandoned": (
        "{task} waits for {other}, which was abandoned", "The PM has to remove the dependency, or cancel {task}."),
    "dependency-open.unlanded": (
        "{task} waits for {other}, whose code has not landed",
        "`mdproto supervise` lands approved code. If it waits for the PM, `mdproto status` says why."),
    "plan-pending": ("{task} needs a plan that the PM has accepted", "The PM runs `mdproto task plan {task}`."),
    "pm-only.state": ("{who} may not set {task} to {new}", "Set it back to {old}. Only the PM writes {new}."),
    "pm-only.status-line": ("{who} may not rewrite the status line of {task}", _ASK),
    "pm-only.definition": (
        "{who} may not change the title, description or fields of {task}",
        "Undo it. To say something, append a line `- 备注: ...` (or `- Note: ...`)."),
    "pm-only.add-task": ("{who} may not add the task {task}", _ASK),
    "pm-only.remove-task": ("{who} may not remove the task {task}", "Put it back."),
    "pm-only.prose": ("{who} may not change the board's prose or the order of its tasks", _ASK),
    "pm-only.page": ("{who} may not change {path}", _ASK),
    "pm-only.card": (
        "{who} may not add or remove a card, or change its settings, STOP_NOW or definition",
        "Undo it. Only the private notes are an agent's: append there, with no `##` heading."),
    "pm-only.override": ("{who} may not use MDPROTO_OVERRIDE", "Unset it. Only the PM, signing alone, may."),
    "owner-only.state": ("{who} may not set {task} to {new}: its owner is {owner}", "Set it back to {old}."),
    "owner-only.note": ("{who} may not write notes on {task}", "Undo it, and use `mdproto note TEXT`."),
    "owner-only.submission": ("{who} may not add a submission to {task}", "Remove it. Only an owner submits."),
    "owner-only.card": ("{who} may not write on the card of {role}", "Undo it, and write on your own card."),
    "append-only.note": (
        "{who} may not change earlier notes on {task}", "Put them back, and add a new line below them."),
    "append-only.submission": (
        "{who} may not change an earlier submission of {task}", "Put it back. A new block goes below it."),
    "append-only.card": (
        "{who} may not change earlier private notes", "Put them back, and add to the end of the section."),
    "illegal-move": ("{task} cannot go from {old} to {new}", "From {old}, {who} may move it to: {allowed}."),
    "illegal-move.none": (
        "{task} cannot go from {old} to {new}", "Set it back to {old}. The next move is not up to {who}."),
    "wrong-state": ("{task} is {state}, so there is nothing to {verb}", "See `mdproto task show {task}`."),
    "illegal-start": ("a new task, {task}, cannot start in {state}", "Start it in 草稿 (draft) or 待领取 (ready)."),
    "illegal-removal": (
        "{task} cannot leave the board from {state}",
        "Put it back, and run `mdproto task cancel {task} --reason TEXT` first."),
    "reused-id": ("{task} is the id of a task in {archive}", "Use a new id. `mdproto task add` picks one."),
    "no-reason": ("{task} was set to {state} with no reason", "Add a line to the task that says why."),
    "no-submission": (
        "{task} cannot go from {old} to {new} without a new submission block",
        "Set it back to {old}. Its owner runs `mdproto task submit {task} --test TEXT`."),
    "closed-task": ("{task} is {state}, and takes no new submission", "Remove the new block."),
    "incomplete-submission": ("the submission of {task} lacks: {missing}", "Fill in all five fields."),
    "wrong-author": ("the submission's author, {author}, does not own {task}", "Write an owner: {owner}."),
    "unknown-commit": (
        "the submission of {task} names `{commit}`, which is not a commit here",
        "Commit the work, and write the hash that `git rev-parse HEAD` prints."),
    "nested-repository": (
        "the work on {task} has a git repository of its own in {folder}, whose files would not land",
        "Remove that folder's `.git`, run `git rm --cached` on it, then add and commit its files."),
    "out-of-scope": (
        "the work on {task} touches paths outside its files: {files}",
        "Take those changes out, or have the PM widen the task's files."),
    "merge-markers": (
        "the work on {task} still has conflict markers in {files}",
        "Resolve the conflict in each file, delete the markers, commit, and submit again."),
    "nothing-committed": (
        "{task} has no commit to submit, and the worktree has changes that are not committed: {files}",
        "Run `git add` and `git commit`, or undo those changes, and submit again."),
    "foreign-work.copied": (
        "the work on {task} adds {files}, which is the PM's and was only copied into the worktree",
        "Run `git rm --cached` on it, commit, and submit again."),
    "foreign-work.task": (
        "the work on {task} holds commits of {other}, which has not landed",
        "Take them out with `git rebase` or `git reset`, and submit again. If {task} needs them, ask the PM."),
    "later-commits": (
        "{task} has commits after the submitted one, which will not land. They change {files}",
        "To land them too, run `mdproto task amend {task}` while it is submitted."),
    "left-out": (
        "{task} has changes in its worktree that are not committed, and will not land: {files}",
        "To land them too, commit them there and run `mdproto task amend {task}` while it is submitted."),
    "left-out.ignored": (
        "{task} has files in its worktree that git ignores, and that will not land: {files}",
        "To land them too, run `git add -f` there, commit, and run `mdproto task amend {task}` while it is submitted."),
    "left-out.folder": (
        "{task} changed {files}, among the PM's files, where nothing of a task lands",
        "If you want that, take it with `git checkout {commit} -- PATH`."),
    "newer-submission": (
        "a newer submission of {task}, {commit}, is being tested", "Wait for it, and review that one."),
    "stale-test": (
        "the test that {task} passed is out of date, because `{setting}` has changed since",
        "Run `mdproto task retest {task}`."),
    "failed-test": (
        "the last test of {task}'s submission failed",
        "See `mdproto task review {task}`. Reject it, or run `mdproto task retest {task}`."),
    "forbidden-path.folder": (
        "the work on {task} changes {files}, in a folder that is the PM's, so that part could not land",
        "Undo that change, commit, and submit again. If the task needs it, ask the PM to move those files."),
    "forbidden-path": ("{who} may not touch {path}: the card forbids `{pattern}`", _ASK),
    "forbidden-path.submitted": (
        "the work on {task} touches {file}, and the card forbids `{pattern}`",
        "Undo that change, commit, and submit again."),
    "not-this-task": ("this run is for {own}, and may not change {task}", "Undo it."),
    "read-only-run": ("this run may not change {path}", "Undo it."),
    "stray-file": ("a run's files in {folder}/ never land", "Move it out of {folder}/, or use your private notes."),
    "no-role": (
        "the protocol files changed, and it is not known who is writing",
        "Set MDPROTO_ROLE=NAME or pass `--as NAME`. A person who is the PM runs `git config mdproto.role PM`."),
    "no-role.trailer": (
        "the commit changes the protocol files and has no Mdproto-Role trailer",
        "Commit with the hook installed (`mdproto hook install`) and without --no-verify. "
        "`git commit --amend --no-edit` signs the last commit."),
    "unknown-role": ("there is no role {role}", "Use one of: {known}."),
    "override": ("the PM overrode the rules: {reason}", "Nothing: the reason is recorded in the commit."),
    "ignored-file": (
        "git ignores this file, so its changes are neither judged nor shared",
        "Remove the pattern that `git check-ignore -v {path}` names."),
    "bad-setting": ("{cause}", "{advice}"),
    "broken-link": ("the link to {target} leads nowhere", "Correct the path, or remove the link."),
    "unreachable-card": ("no chain of links leads here from {start}", "Link to this card from the overview."),
    "half-written": (
        "this file is empty or stops short, so the last good version stays in force",
        "Save it again. If you meant to cut it, run `git commit {path}`."),
    "missing-file": (
        "this file is gone, so the last good version stays in force",
        "Bring it back with `git restore {path}`. If you meant to remove it, run `git commit {path}`."),
    "stale-conflict": (
        "a save from an old buffer has `{ours}` where `{theirs}` was written meanwhile",
        "Edit that line again or, to keep it as it is, run `git commit {path}`."),
    "review-only": ("a review may only approve or reject {task} once it is submitted, and add notes", "Undo it."),
    "review-only.own": (
        "{who} may not review {task}, which is its own work",
        "Undo it. A person has to review {task}."),
    "early-submission": (
        "{task} has a new submission block, but is still {old}",
        "Set it to {new} in the same change: a block that is already there will not count."),
    "unread-signal": (
        "this line starts with {name}, but is not read as the signal",
        "Write `{name}: value`, once. If the line is prose, put the name in backticks."),
    "misplaced-signal": ("{name} has no effect here", "Move the line above the first `##` heading."),
    "stop-now-is-set.below": (
        "the text right below STOP_NOW, `{value}`, is read as its reason, and stops {role}",
        "If it is no reason to stop, put a blank line above it."),
}
# fmt: on


def render(key: str, lang: Lang, details: Mapping[str, str]) -> tuple[str, str]:
    message, fix = (messages_zh.CHINESE if lang == "zh" else ENGLISH)[key]
    if details.get("near"):
        fix = (messages_zh.SUGGESTION if lang == "zh" else SUGGESTION) + fix
    return message.format_map(details), fix.format_map(details)


def fix_label(lang: Lang) -> str:
    return messages_zh.FIX if lang == "zh" else "fix"
