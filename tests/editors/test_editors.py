"""In each editor the PM makes an illegal edit, sees it, takes the fix, dispatches the task and saves."""

import json
import os
import re
import shutil
import signal
from pathlib import Path

import pytest

from tests.editors.programs import INSTALLED, ROOT, Terminal, program
from tests.support import BIN, BOARD, Background, board, task, until

pytestmark = pytest.mark.faces

TEXT = board(task("T1", "进行中"), task("T2", "🚀 草稿 🚀", "Codex", "- 🎉🎉 之后 T1"))
DISPATCHED = TEXT.replace("草稿", "待领取")
MESSAGE = "T2 cannot go from 草稿 to 完成"


@pytest.fixture
def home(repo):
    repo.write(BOARD, TEXT)
    repo.commit()
    return Path(repo.env["HOME"])


def configure(home, source, place):
    (home / place).parent.mkdir(parents=True)
    shutil.copy(ROOT / "editors" / source, home / place)


def test_neovim(repo, home):
    configure(home, "neovim/mdproto.lua", ".config/nvim/plugin/mdproto.lua")
    env = {"SEEN": str(home / "seen.json"), "SCRIPT": str(Path(__file__).with_name("neovim.lua"))}
    repo.run(program("nvim"), "--headless", BOARD, "-c", "lua dofile(vim.env.SCRIPT)", env=env)
    seen = json.loads((home / "seen.json").read_text("utf-8"))
    assert seen.get("failure") is None, seen
    assert seen["underlined"] == "- 状态: 🚀 完成 🚀"
    assert seen["message"].startswith(MESSAGE)
    assert seen["states"] == ["待领取", "阻塞"]
    assert seen["outline"] == ["T1 任务 T1", "T2 任务 T2"]
    assert "### T1 · 任务 T1" in seen["hover"]
    assert seen["definition"] == "后端-Codex.md"
    assert repo.read() == DISPATCHED


def test_helix(repo, home):
    configure(home, "helix/languages.toml", ".config/helix/languages.toml")
    with Terminal([program("hx"), BOARD], repo) as helix:
        helix.expect("NOR")
        helix.press("/草稿\r|printf 完成\r")
        helix.expect(MESSAGE)
        helix.press(" a")
        helix.expect("Set T2 to 待领取")
        helix.press("\r")
        helix.expect("待")
        helix.press(":w\r")
        until(lambda: helix.shown() and repo.read() == DISPATCHED, explain=helix.shown)


@pytest.fixture
def code_server(repo, home):
    """Its address, with the built extension installed. It has no marketplace, and looks for no updates."""
    program("code-server")
    env = {"EXTENSIONS_GALLERY": "{}"}
    # conda-forge's wrapper script splits paths at spaces, and passes on no signal.
    command = [program("node"), INSTALLED / "conda/share/code-server/out/node/entry.js", "--disable-telemetry"]
    command += ["--user-data-dir", home / "code", "--extensions-dir", home / "extensions"]
    repo.run(*command, "--install-extension", INSTALLED / "vscode/mdproto.vsix", env=env)
    # VS Code takes its PATH from a login shell, and its built-in extensions heed only this telemetry switch.
    settings = {"mdproto.path": str(BIN / "mdproto"), "telemetry.telemetryLevel": "off", "chat.disableAIFeatures": True}
    settings |= {"workbench.startupEditor": "none", "files.autoSave": "off"}
    for scope in ("User", "Machine"):
        (home / "code" / scope).mkdir(exist_ok=True)
        (home / "code" / scope / "settings.json").write_text(json.dumps(settings))
    command += ["--bind-addr", "127.0.0.1:0", "--auth", "none", "--disable-update-check", "--disable-workspace-trust"]
    server = Background([*command, repo.root], repo.root, repo.env | env, home / "code-server.log")
    try:
        yield server.until(lambda: re.search(r"http://127.0.0.1:\d+/", server.output))[0]
    finally:
        os.killpg(server.process.pid, signal.SIGKILL)
        server.process.wait()


def test_vscode(repo, code_server):
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        loopback_only = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        page = playwright.chromium.launch(executable_path=program("chromium"), args=[loopback_only]).new_page()
        page.set_default_timeout(60_000)
        page.goto(code_server)
        page.get_by_role("treeitem", name="协作", exact=True).click()
        page.get_by_role("treeitem", name="任务板.md").click()
        page.locator(".view-line", has_text="草稿").click()
        for key in ("End", "ArrowLeft", "ArrowLeft", "Backspace", "Backspace"):
            page.keyboard.press(key)
        page.keyboard.insert_text("完成")
        expect(page.locator(".squiggly-error")).to_have_count(1)
        page.keyboard.press("F8")
        expect(page.locator(".marker-widget")).to_contain_text(MESSAGE)
        page.keyboard.press("Escape")
        page.keyboard.press("ControlOrMeta+.")
        expect(page.locator(".action-widget").first).to_contain_text("Set T2 to 待领取")
        page.keyboard.press("Enter")
        expect(page.locator(".squiggly-error")).to_have_count(0)
        page.keyboard.press("ControlOrMeta+s")
        until(lambda: repo.read() == DISPATCHED, explain=repo.read)
