"""Runs a CLI once in a linked worktree, through its runner alone."""

import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from mdproto.project.settings import Settings
from mdproto.protocol.run_outcome import RunOutcome
from mdproto.runners import registry
from mdproto.runners.base import Launch


@dataclass
class Run:
    outcome: RunOutcome
    answer: str
    output: str


class Direct:
    def __init__(self, cli, scratch):
        self.cli, self.scratch = cli, scratch
        self.repo, self.worktree = scratch / "项目", scratch / "工作 T1"
        self.git("init", "-q", str(self.repo), cwd=scratch)
        self.git("commit", "-q", "--allow-empty", "-m", "Start", cwd=self.repo)
        self.git("worktree", "add", "-q", "-b", "mdproto/T1", str(self.worktree), cwd=self.repo)

    def git(self, *words, cwd=None):
        command = ["git", *words]
        return subprocess.check_output(command, cwd=cwd or self.worktree, env=self.cli.environ, text=True).strip()

    def run(self, prompt="做 T1", *, red_lines="Stay in your lane.", session=None, read_only=False, **settings):
        runner = registry.runner(self.cli.name)
        run_dir = Path(tempfile.mkdtemp(dir=self.scratch))
        launch = Launch(
            settings=Settings.model_validate(self.cli.settings | settings),
            worktree=self.worktree,
            git_dir=Path(self.git("rev-parse", "--absolute-git-dir")),
            common_dir=self.repo / ".git",
            run_dir=run_dir,
            environ=self.cli.environ,
            red_lines=red_lines,
            mdproto=(sys.executable, "-P", "-m", "mdproto"),
            session=session,
            read_only=read_only,
        )
        invocation, reader = runner.invocation(launch), runner.reader()
        (run_dir / "prompt").write_text(prompt)
        lines = []
        with (
            (run_dir / "prompt").open() as stdin,
            (run_dir / "stderr").open("w") as stderr,
            subprocess.Popen(
                invocation.argv,
                cwd=self.worktree,
                env={**launch.environ, **invocation.env},
                stdin=stdin,
                stdout=subprocess.PIPE,
                stderr=stderr,
                text=True,
            ) as process,
        ):
            try:
                for line in process.stdout:
                    lines.append(line)
                    reader.feed(line)
                    if reader.hopeless():
                        process.terminate()
                process.wait()
            finally:
                process.terminate()
        for line in (run_dir / "stderr").read_text().splitlines(keepends=True):
            lines.append(f"stderr: {line}")
            reader.feed(line, stderr=True)
        return Run(reader.outcome(process.returncode), reader.answer, "".join(lines))
