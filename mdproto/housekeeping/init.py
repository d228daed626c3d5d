"""Starting a project, or adopting one that was written by hand. Nothing is overwritten, and nothing is committed."""

from __future__ import annotations

import os
import shlex
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from mdproto.errors import Problem
from mdproto.git import survey
from mdproto.git.repository import NoRepository, Repository
from mdproto.housekeeping import proposals, templates
from mdproto.housekeeping.templates import Role
from mdproto.project import storage
from mdproto.project.actor import an_agent_is_calling
from mdproto.project.hooks import installer
from mdproto.project.project import Project
from mdproto.protocol.snapshot import Snapshot
from mdproto.protocol.vocabulary import LAYOUTS, PM, ZH, Layout, role_key
from mdproto.runners import registry
from mdproto.supervisor.environment import setups
from mdproto.wording import environments as words


class Started(NamedTuple):
    project: Project
    layout: Layout
    created: list[str]
    kept: list[str]
    notes: list[str]  # what else was done, or is left for the user


def init(folder: Path, *, lang: str | None = None, roles: Sequence[str] = (), runner: str | None = None) -> Started:
    """`roles` are AREA-NAME. `runner` turns that agent CLI on in each new card."""
    folder, asked = folder.resolve(), _parsed(roles)
    if runner and runner not in registry.installed():
        raise Problem(f"`{runner}` is not on the PATH", "Install it, or leave out --runner.")
    layout = _layout(folder, lang)
    notes = []
    if not _is_a_checkout(folder):
        survey.create(folder)
        notes.append("Started a git repository.")
    project = Project.at(folder)
    _refuse_to_replace_a_board(project)
    present = project.working(layout)
    new_roles = [role for role in asked or _unasked_roles(present) if not present.card(role.name)]
    files = _missing_files(project, present, new_roles, runner, notes)
    for path, text in files.items():
        storage.write_text(folder / path, text)
    project.state_path(".gitignore")
    notes += _set_up_git(project)
    notes += _folders_in_use(project, layout)
    notes += _left_to_do(present, new_roles, runner)
    pages = [layout.overview, layout.board, *(card.path for card in present.cards), layout.handover]
    return Started(project, layout, list(files), [path for path in pages if path not in files], notes)


def _parsed(typed: Sequence[str]) -> list[Role]:
    roles: dict[str, Role] = {}
    for role in map(Role.parse, typed):
        if roles.setdefault(role_key(role.name), role) != role:
            raise Problem(f"two roles are named {role.name}", "Give each role a name of its own: case does not count.")
    return list(roles.values())


def _layout(folder: Path, lang: str | None) -> Layout:
    pages = [*((each, each.board) for each in LAYOUTS), *((each, each.overview) for each in LAYOUTS)]
    found, page = next(((each, page) for each, page in pages if (folder / page).is_file()), (None, ""))
    if found and lang not in (None, found.lang):
        raise Problem(f"this project already has {page}, and can have only one set of files", "Leave out --lang.")
    layout = found or next((each for each in LAYOUTS if each.lang == lang), ZH)
    for path in (folder, *(folder / name for name in layout.dirs)):
        if os.path.lexists(path) and not path.is_dir():
            raise Problem(f"{path} is not a folder", "Move it out of the way.")
    return layout


def _is_a_checkout(folder: Path) -> bool:
    nearest = next(each for each in (folder, *folder.parents) if each.is_dir())
    try:
        top = Repository.find(nearest).root
    except NoRepository:
        if survey.is_git_dir(nearest):
            raise Problem(f"{folder} is git's own folder", "Run `mdproto init` in a checkout.") from None
        return False
    if nearest != folder or not folder.samefile(top):
        fix = words.INIT_THERE(top=shlex.quote(str(top)), folder=shlex.quote(str(folder)))
        raise Problem(words.INSIDE_A_REPOSITORY(folder=folder, top=top), fix)
    return True


def _refuse_to_replace_a_board(project: Project) -> None:
    if project.callers_run_context:
        raise Problem("a supervised run may not run `mdproto init`", "Ask the PM for what you need.")
    committed = project.committed(project.repo.head())
    if committed.has_board and not project.layout_on_disk():
        board = committed.layout.board
        fix = f"Bring it back with `git checkout HEAD -- {board}`, or commit its removal first."
        raise Problem(f"{board} is in git, but missing from the folder", fix)


def _unasked_roles(present: Snapshot) -> list[Role]:
    """The default team, for a project that has none of its own."""
    owners = {role_key(owner) for task in present.board for owner in task.owners}
    defaults = [] if present.cards else templates.default_roles(present.layout)
    return [role for role in defaults if not owners or role_key(role.name) in owners]


def _missing_files(
    project: Project, present: Snapshot, roles: Sequence[Role], runner: str | None, notes: list[str]
) -> dict[str, str]:
    layout, files = present.layout, {}

    def missing(path: str) -> bool:
        return not os.path.lexists(project.root / path)

    if missing(layout.overview):
        cards = {card.role: card.path.partition("/")[2] for card in present.cards}
        text = templates.overview(layout, cards | {role.name: role.file_name for role in roles})
        files[layout.overview] = _with_proposals(project, text, notes)
    if missing(layout.board):
        files[layout.board] = templates.template(layout, layout.board)
    for role in roles:
        if not missing(path := f"{layout.team_dir}/{role.file_name}"):
            fix = "Add a line `STOP_NOW:` below its title to make it one."
            raise Problem(f"{path} is already there, but is not the card of {role.name}", fix)
        text = templates.card(layout, role)
        files[path] = templates.with_setting(text, "runner", runner or _likely_runner(role), on=bool(runner))
    if missing(layout.handover):
        files[layout.handover] = templates.template(layout, layout.handover)
    return files


def _with_proposals(project: Project, overview: str, notes: list[str]) -> str:
    if copy := proposals.files_to_copy(project.repo):
        overview = templates.with_setting(overview, "copy", copy, on=True)
        notes.append(f"Proposed `copy` in the overview: each task's worktree gets {', '.join(copy)}.")
    setup = setups.propose(project.repo)
    if setup.value:
        absent = [program for program in setup.programs if not shutil.which(program)]
        overview = templates.with_setting(overview, "setup", setup.as_yaml, on=not absent)
        off = f" It is commented out, since {absent[0]} is not on the PATH." if absent else ""
        notes.append(f"Proposed `setup` in the overview: each task's worktree runs `{setup.line}`.{off}")
    return overview


def _likely_runner(role: Role) -> str:
    choices = registry.installed() or registry.AGENT_CLIS
    return next((name for name in choices if name in role.name.lower()), choices[0])


def _set_up_git(project: Project) -> Iterator[str]:
    try:
        yield from installer.install(project)
    except Problem as problem:
        yield f"The hook is not installed: {problem.message}. {problem.fix}"
    if project.repo.config("mdproto.role"):
        return
    if an_agent_is_calling():
        yield "An agent is calling, so no role was set. A person who is the PM runs `git config mdproto.role PM`."
    else:
        survey.set_config(project.repo, "mdproto.role", PM)
        yield "You are the PM in this checkout (git config mdproto.role)."


def _folders_in_use(project: Project, layout: Layout) -> Iterator[str]:
    paths = [*survey.tracked_files(project.repo), *survey.untracked_files(project.repo)]
    other = next(each.lang for each in LAYOUTS if each is not layout)
    files = project.working(layout)
    ours = {layout.overview, layout.board, layout.handover, layout.archive, *(card.path for card in files.cards)}
    for folder in layout.dirs:
        if found := [path for path in paths if path.startswith(f"{folder}/") and path not in ours]:
            # Code is the likelier to be missed.
            yield words.FOLDER_IN_USE(folder=folder, path=min(found, key=layout.reads), lang=other)


def _left_to_do(present: Snapshot, roles: Sequence[Role], runner: str | None) -> Iterator[str]:
    layout = present.layout
    if layout.overview in present.files:
        for role in roles:
            if role.file_name not in present.files[layout.overview]:
                line = templates.link_to_card(layout, role.name, role.file_name)
                yield f"Add this line to the roles in {layout.overview}: {line}"
    if runner and not roles:
        yield f"No card is new, so --runner changed nothing. Put `runner: {runner}` in a card's front matter."
