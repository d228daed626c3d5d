"""The pinned CLIs, each set up to know only a scratch home, a dummy key and the scripted model."""

import json
import os
import shutil
from dataclasses import dataclass, field
from pathlib import Path

from tests.agents import apis

INSTALLED = Path(__file__).parents[2] / ".agents-cli"
APIS = {
    "claude": apis.Anthropic(),
    "codex": apis.Responses(),
    "gemini": apis.Gemini(),
    "opencode": apis.AnthropicForOpenCode(),
}
KEY = "dummy-key-for-the-scripted-model"


@dataclass
class Cli:
    name: str
    environ: dict  # the whole environment: nothing is inherited
    settings: dict = field(default_factory=dict)  # for the role's card


def set_up(name, scratch, url):
    home, temp, tools = scratch / "home", scratch / "tmp", scratch / "bin"
    for folder in (home, temp, tools):
        folder.mkdir()
    for program in ("node", "git"):
        (tools / program).symlink_to(shutil.which(program))
    (home / ".gitconfig").write_text("[user]\nname = Team\nemail = team@example.com\n")
    environ = {
        "PATH": f"{tools}:/usr/bin:/bin",
        "HOME": str(home),
        "TMPDIR": str(temp),
        "XDG_RUNTIME_DIR": str(temp),
        "LANG": "C.UTF-8",
        "GIT_CONFIG_NOSYSTEM": "1",
        "HTTP_PROXY": url,
        "HTTPS_PROXY": url,
        "NO_PROXY": "127.0.0.1,localhost",
        **({"TZ": os.environ["TZ"]} if "TZ" in os.environ else {}),
    }
    cli = Cli(name, environ, {"runner": name, "command": [str(INSTALLED / "node_modules/.bin" / name)]})
    {"claude": _claude, "codex": _codex, "gemini": _gemini, "opencode": _opencode}[name](cli, home, url)
    return cli


def _claude(cli, home, url):
    cli.environ |= {
        "ANTHROPIC_BASE_URL": url,
        # Only a subscription's limits come with a reset time.
        "CLAUDE_CODE_OAUTH_TOKEN": KEY,
        "CLAUDE_CODE_TMPDIR": cli.environ["TMPDIR"],
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "DISABLE_AUTOUPDATER": "1",
        "DISABLE_TELEMETRY": "1",
    }


def _codex(cli, home, url):
    cli.environ["SCRIPTED_API_KEY"] = KEY
    (home / ".codex").mkdir()
    (home / ".codex/config.toml").write_text(f"""
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
features.plugins = false

[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
env_key = "SCRIPTED_API_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
""")


def _gemini(cli, home, url):
    cli.environ |= {"GEMINI_API_KEY": KEY, "GOOGLE_GEMINI_BASE_URL": url}
    cli.settings["model"] = "gemini-2.5-flash"
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "general": {"enableAutoUpdate": False},
        "privacy": {"usageStatisticsEnabled": False},
    }
    (home / ".gemini").mkdir()
    (home / ".gemini/settings.json").write_text(json.dumps(settings))


def _opencode(cli, home, url):
    provider = {"anthropic": {"options": {"baseURL": f"{url}/v1"}}}
    cli.environ |= {
        "ANTHROPIC_API_KEY": KEY,
        "OPENCODE_CONFIG_CONTENT": json.dumps({"provider": provider, "share": "disabled"}),
        "OPENCODE_DISABLE_AUTOUPDATE": "1",
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
        "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
        "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
        "npm_config_offline": "true",
    }
    cli.settings["model"] = "anthropic/claude-sonnet-4-5"
