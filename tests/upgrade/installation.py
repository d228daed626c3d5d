"""A virtual environment whose mdproto can be replaced where it stands, as `pip install --upgrade` does."""

import io
import shutil
import subprocess
import sysconfig
import tarfile
import venv
from pathlib import Path

import pytest

RELEASED = "f451ff316749fa127512ae20b019070f7918d308"
SOURCE = Path(__file__).parents[2]
TEMPLATES = ("协作-template", "进度-template")
SCRIPT = "#!{python}\nimport sys\nfrom mdproto.cli.main import main\nsys.exit(main())\n"


def unpack_release(folder):
    argv = ["git", "-c", "safe.directory=*", "archive", RELEASED, "mdproto", *TEMPLATES]
    archive = subprocess.run(argv, cwd=SOURCE, capture_output=True)
    if archive.returncode:
        pytest.fail(
            f"This test needs the released commit, {RELEASED}, and git could not give it: {archive.stderr.decode()}"
            "Run it in a full clone; in a shallow one, run `git fetch --unshallow`.",
            pytrace=False,
        )
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as tar:
        tar.extraction_filter = getattr(tarfile, "data_filter", None)
        tar.extractall(folder)
    return folder


class Installation:
    def __init__(self, folder):
        venv.create(folder, symlinks=True)
        self.python, self.command = folder / "bin/python", folder / "bin/mdproto"
        self.package = next(folder.glob("lib/python*/site-packages")) / "mdproto"
        # Python does not read the .pth files of a folder named in one, so the editable mdproto stays out.
        dependencies = {sysconfig.get_path("purelib"), sysconfig.get_path("platlib")}
        (self.package.parent / "dependencies.pth").write_text("\n".join(dependencies) + "\n")
        self.command.write_text(SCRIPT.format(python=self.python))
        self.command.chmod(0o755)

    def install(self, source):
        shutil.rmtree(self.package, ignore_errors=True)
        shutil.copytree(source / "mdproto", self.package)
        for name in TEMPLATES:
            shutil.copytree(source / name, self.package / "templates" / name)
