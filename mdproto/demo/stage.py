"""The demo's scratch repository, and the real supervisor running in it."""

from __future__ import annotations

import json
import os
import queue
import shlex
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

from mdproto.errors import Problem
from mdproto.project import storage
from mdproto.project.actor import AGENT_VARIABLES, THE_PM
from mdproto.project.project import Project
from mdproto.protocol.vocabulary import ZH
from mdproto.wording import demo as words

PYTHON = (sys.executable, "-P", "-m")
_PATIENCE = 120
_LIVE_PACE = 3
_GIT_SETTINGS = "[user]\nname = mdproto demo\nemail = demo@example.com\n[init]\ndefaultBranch = main\n"


class Stage:
    def __init__(self, folder: Path | None, say: Callable[[str], None], *, live: bool) -> None:
        if folder and folder.exists() and any(folder.iterdir()):
            raise Problem(words.NOT_EMPTY(folder=folder), words.NAME_A_NEW_FOLDER())
        scratch = Path(tempfile.mkdtemp(prefix="mdproto-demo-")).resolve()
        self.root = folder.resolve() if folder else scratch / "blog"
        self.say, self.live = say, live
        self.unshown = {"supervising", "leaving", "saved", "exit"}
        self._pace = _LIVE_PACE if live else 0
        self._events: queue.SimpleQueue[dict[str, Any] | None] = queue.SimpleQueue()
        self.runs: Counter[str] = Counter()  # by kind, as far as the events have been shown
        self._supervisor: subprocess.Popen[bytes] | None = None
        self._open = ExitStack()
        # The user's own git settings, role and notifications have no part in the demo.
        storage.write_text(scratch / "gitconfig", _GIT_SETTINGS)
        ours = ("GIT_", "MDPROTO_", *AGENT_VARIABLES)
        self._env = {name: value for name, value in os.environ.items() if not name.startswith(ours)} | {
            "GIT_CONFIG_GLOBAL": str(scratch / "gitconfig"),
            "GIT_CONFIG_NOSYSTEM": "1",
            "XDG_STATE_HOME": str(scratch / "state"),
            "MDPROTO_DEMO_PACE": str(self._pace),
        }

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        with self._open:
            if self._supervisor:
                self._supervisor.terminate()
                self._supervisor.wait()
            if not failure:
                self.say(words.YOURS_TO_READ(root=self.root))
                if self.live:
                    self.say(words.PAGE_STAYS_UP())
                    while True:
                        time.sleep(0.2)  # an untimed wait would miss a Ctrl-C that another thread receives

    def set_up(self, *flags: str, **settings: object) -> None:
        self.say(words.SCRIPTED())
        self.root.mkdir(parents=True, exist_ok=True)
        self.run(*PYTHON, "mdproto", "init", *flags)
        agent = {"runner": "command", "command": [*PYTHON, "mdproto.demo.agent"]}
        cards = [card.path for card in Project.at(self.root).working().cards]
        pages: dict[str, Any] = {
            ZH.overview: {"settle": 0.1, "backoff": 0.1, **settings},
            **dict.fromkeys(cards, agent),
        }
        for path, values in pages.items():
            lines = "".join(f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in values.items())
            self.edit(path, "---\n", f"---\n{lines}")
        self.run("git", "add", "-A")
        self.run("git", "commit", "-qm", "Start the project")

    def supervise(self) -> None:
        if self.live:
            from mdproto.web.server import serving

            self.say(words.OPEN(url=self._open.enter_context(serving(Project.at(self.root), THE_PM))))
            self.say(words.ONLY_WATCH())
            time.sleep(_LIVE_PACE)
        argv = (*PYTHON, "mdproto", "supervise", "--json")
        self._supervisor = subprocess.Popen(argv, cwd=self.root, env=self._env, stdout=subprocess.PIPE)
        threading.Thread(target=self._listen, daemon=True).start()
        self.until("supervising")

    def _listen(self) -> None:
        assert self._supervisor
        for line in self._supervisor.stdout or ():
            self._events.put(json.loads(line))
        self._events.put(None)

    def until(self, *kinds: str, **details: str) -> dict[str, Any]:
        """Show what the supervisor says, up to the next event of one of these kinds."""
        while True:
            try:
                event = self._events.get(timeout=_PATIENCE)
            except queue.Empty:
                event = None
            if event is None:
                raise Problem(words.TIMED_OUT(event=kinds[0]), words.RUN_DOCTOR(root=self.root))
            if event["event"] == "started":
                self.runs[event["kind"]] += 1
            if event["event"] not in self.unshown:
                self.say("    supervisor: " + event["message"].replace("\n", "\n              "))
            if event["event"] in kinds and details.items() <= event.items():
                return event

    def narrate(self, text: str) -> None:
        time.sleep(self._pace)
        self.say(f"\n▶ {text}")

    def edit(self, path: str, old: str, new: str) -> None:
        """Replace `old` with `new` and save, as the PM's editor would. With no `old`, append."""
        storage.update_text(self.root / path, lambda text: (text or "").replace(old, new, 1) if old else f"{text}{new}")

    def run(self, *argv: str) -> str:
        done = subprocess.run(argv, cwd=self.root, env=self._env, capture_output=True, encoding="utf-8")
        if done.returncode:
            raise Problem(
                words.FAILED(command=shlex.join(argv), stdout=done.stdout, stderr=done.stderr),
                words.LOOK_THERE(root=self.root),
            )
        return done.stdout.rstrip()

    def show(self, program: str, *args: str) -> None:
        output = self.run(*(PYTHON if program == "mdproto" else ()), program, *args)
        self.say(
            "\n".join(f"    {line}".rstrip() for line in (f"$ {shlex.join((program, *args))}", *output.split("\n")))
        )
