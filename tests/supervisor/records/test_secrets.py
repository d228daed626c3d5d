import json

import pytest

from mdproto.supervisor.records.secrets import MASK, Masker, dotenv, secrets_in
from tests.supervisor.team import SUBMIT
from tests.support import task

BODY = "Zx9Qw3Er5Ty7Ui1Op2As4Df6Gh8Jk0Lm"
PEM = "-----BEGIN RSA PRIVATE KEY-----\n{0}{1}\n{0}{1}\n{0}-----END RSA PRIVATE KEY-----"
TOKENS = [f"{start}{BODY}" for start in ("sk-ant-", "sk_live_", "ghp_", "xoxb-", "AIza", "hf_", "Bearer ", "LTAI")]
TOKENS += [f"eyJ{BODY}.{BODY}.{BODY}", *(PEM.format(margin, BODY) for margin in ("", "-", "+", "     2→"))]
TOKENS += [f"redis://:{BODY}@db", f"https://open.feishu.cn/open-apis/bot/v2/hook/{BODY}", f"?access_token={BODY}"]


@pytest.mark.parametrize("token", TOKENS)
@pytest.mark.parametrize("before", ["", "key=", "密钥", "line\n", "\t", "\x1b[31m"])
def test_token_shaped_text_is_masked_as_it_is_and_inside_an_event(token, before):
    mask, text = Masker([]), f"{before}{token} and the rest"

    assert BODY not in mask(text)
    assert mask(text).endswith(" and the rest")
    assert json.loads(mask(json.dumps({"text": text}))) == {"text": mask(text)}


@pytest.mark.parametrize(
    "text",
    [
        "task-list-of-everything-there-is",
        "commit 3f2a9c1d3f2a9c1d3f2a9c1d3f2a9c1d3f2a9c1d",
        '{"url":"http://localhost:80","author":"me@example.com"}',
        "ssh://git@example.com:22/repo.git",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert Masker([])(text) == text


@pytest.mark.parametrize(
    ("name", "value", "secret"),
    [
        ("AWS_SECRET_ACCESS_KEY", "/starts+with/a/slash", "/starts+with/a/slash"),
        ("AUTHORIZATION", "Basic dXNlcjpwYXNz", "dXNlcjpwYXNz"),
        ("db_pass", 'pa"ss\\密码word', 'pa"ss\\密码word'),
        ("MYSQL_PWD", "1234567890", "1234567890"),
        ("DATABASE_URL", "postgres://app:p%40ssword1@db/app", "p@ssword1"),
        ("OPENCODE_CONFIG_CONTENT", '{"a": {"options": {"apiKey": "inner\\u002dvalue"}}}', "inner-value"),
        ("MDPROTO_NOTIFY", f"feishu://{BODY},ntfys://host/topic", BODY),
    ],
)
def test_a_secret_from_the_environment_is_masked_in_each_spelling(name, value, secret):
    mask = Masker(secrets_in({name: value}))

    for spelled in (secret, json.dumps(secret)[1:-1], json.dumps(secret, ensure_ascii=False)[1:-1]):
        assert mask(f"({spelled})") == f"({MASK})"


def test_variables_that_only_sound_secret_are_not(tmp_path):
    environ = {"GIT_AUTHOR_NAME": "Somebody Long", "SSH_AUTH_SOCK": str(tmp_path), "PWD": "/some/where", "KEY": "short"}
    environ |= {"MAX_THINKING_TOKENS": "10000000", "GIT_CONFIG_KEY_0": "safe.directory", "PATH": "bin:sbin:more"}

    assert secrets_in(environ) == []


def test_an_env_file_is_read_as_people_write_it():
    text = '\ufeffA=one\r\nexport B = \'two words\'\n  C="three" # why\nD=four # remark\n# E=five\nF="six\nlines"\n'

    assert dotenv(text) == {"A": "one", "B": "two words", "C": "three", "D": "four", "E": "five", "F": "six\nlines"}


def test_no_secret_reaches_the_records_the_board_or_the_output(team):
    secrets = {"from-the-environment": "$API_TOKEN", "from-the-env-file": "$(cat .env)", f"ghp_{BODY}": f"ghp_{BODY}"}
    told = " ".join(secrets.values())
    leaks = f'echo "{told}"; echo "{told}" >&2; mdproto note "{told}"; swap "# 任务板" "# $API_TOKEN"'
    team.write(".gitignore", ".env\n*.log\n")
    team.write(".env", "DB_PASSWORD=from-the-env-file\n")
    team.agent(f"{leaks}; exit 78", copy=[".env"])
    team.agent(SUBMIT.replace("ok", '"$API_TOKEN"'), "Codex")
    team.plan(task("T1"), task("T2", owner="Codex"))

    events = team.supervise(env={"API_TOKEN": "from-the-environment"})

    kept = [path.read_text("utf-8") for path in (team.root / ".mdproto").rglob("*") if path.is_file()]
    everything = "\n".join([*kept, json.dumps(events), team.git("log", "-p", "main")])
    assert [secret for secret in secrets if secret in everything] == []
    assert f"exit 78: {MASK} DB_PASSWORD={MASK} {MASK}" in team.read()
    assert f"自测: {MASK}" in team.read()
