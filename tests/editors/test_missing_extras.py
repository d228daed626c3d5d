import sys

import pytest


@pytest.mark.parametrize(("command", "module"), [("lsp", "pygls"), ("mcp", "mcp")])
def test_a_missing_extra_gets_the_command_that_installs_it(folder, command, module):
    without = f"import sys; sys.modules[{module!r}] = None; from mdproto.cli.main import main; main()"
    done = folder.run(sys.executable, "-c", without, command, code=2)
    assert done.stdout == ""
    assert "install" in done.stderr
    assert f"[{command}]" in done.stderr
