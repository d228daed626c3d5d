from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mdproto.housekeeping.tickets.blockers import Folder
from mdproto.housekeeping.tickets.folder import read_folder
from mdproto.housekeeping.tickets.ticket import Ticket, Unclear
from mdproto.housekeeping.tickets.values import files_of, state_of

OTHERS = {
    "01-data-layer.md": "# 01 — Data layer",
    "02-文案.md": "# 02: 文案",
    "03-page.md": "# Page, with 2 tabs",
    "10-api.md": "# Ticket 10 - API",
}


@pytest.fixture
def read(tmp_path):
    def read_ticket(text):
        for name, title in OTHERS.items():
            (tmp_path / name).write_text(f"{title}\n\nStatus: done\n", "utf-8")
        (tmp_path / "20-this.md").write_bytes(text.encode())
        return read_folder(tmp_path).readings["20-this.md"]

    return read_ticket


def numbers(reading):
    return [int(name[:2]) for name in reading.after]


@pytest.mark.parametrize(
    "text",
    [
        "# 20 — This\n\nStatus: ready\nBlocked by: 01, 02\nFiles: a/**, b.py\n",
        "\ufeff# 20: This\r\n\r\n**状态：** 待领取\r\n\r\n**被谁阻塞**：０１、02\r\n\r\n__涉及文件:__ `a/**`，`b.py`",
        "# 20\xa0—\xa0This\nStatus:\xa0ready\nBlocked\xa0by:\t01,\xa002\nFiles: a/**,\xa0b.py\n",
        "# This\r- STATUS : Ready For Agent\r- blocked-by: #1 and #2\r- files: a/** b.py\r",
        "---\ntitle: 'This'\nstatus: \"ready\"\nblocked_by: [01, 02]\nfiles: ['a/**', \"b.py\"]\n---\nText\n",
        "---\nstatus: ready\ndepends_on:\n- 01\n- 02\nfiles:\n  - a/**\n  - b.py\ntags:\n  - 10\n---\n# This\n",
        "## 20. This\n### Status\n\nready\n### Blocked by\n\n1. 01\n2. 02\n### Files\n- `a/**` — all\n- b.py (new)\n",
        "This\n====\n> Status: ready · Blocked by: 01, 02 | Files: a/**, b.py\n",
        "# This\n**Status:** ready **Blocked by:** 01; 02 **Files:** a/**; b.py\n",
        "# This\n| Field | Value |\n|---|---|\n| Status | ready |\n| Blocked by | 01, 02 |\n| Files | a/**, b.py |\n",
        "# This\n| Status | Blocked by | Files |\n|---|---|---|\n| ready | 01, 02 | a/**, b.py |\n",
        "# This\n**Status**\nready\n\n**Blocked by:**\n\n- 01\n- 02\n\n- [ ] 10 rows load\n\n"
        "Files:\n```\na/**\nb.py\n```\n",
        "# This\nStatus: ready\nBlocked by: 01,\n02\nFiles: a/**\nFiles: b.py\n## API\nStatus: 404\n",
        "Exported today\n\n# This\n```\nStatus: done\n```\n<!-- Blocked by: 10 -->\n## Status: ready\n"
        "## Blocked by\n- [x] 01\n- [ ] 02\n\nFiles: a/**, b.py\n",
    ],
)
def test_every_layout_of_a_ticket_reads_the_same(read, text):
    reading = read(text)
    assert not reading.doubts
    assert (reading.ticket.title, reading.state, numbers(reading)) == ("This", "ready", [1, 2])
    assert reading.files == ["a/**", "b.py"]


@pytest.mark.parametrize(
    ("typed", "state"),
    [
        ("resolved（05-02 已合入）", "done"),
        ("✅ **Done** - merged in #4", "done"),
        ("closed 2026-05-02", "done"),
        ("~~ready-for-agent~~ 已解决", "done"),
        ("done (was ready-for-agent)", "done"),
        ("`ready-for-agent`", "ready"),
        ("ready-for-human", "draft"),
        ("needs-info: which API?", "draft"),
        ("In Progress", "in-progress"),
        ("ready for review", "submitted"),
        ("wontfix", "blocked"),
        *((typed, None) for typed in ("not done", "ready for lunch", "done, blocked", "ready / done", "done?", "")),
    ],
)
def test_a_status_is_read_whole_or_not_at_all(read, typed, state):
    reading = read(f"# This\n\nStatus: {typed}\n")
    assert (reading.state, bool(reading.doubts)) == (state, state is None)


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("None — can start once 01 is read", []),
        ("无（ticket 01 的校验保留）", []),
        ("[]", []),
        ("—", []),
        ("(none)", []),
        ("02（文案）；可与 03 并行。", [2]),
        ("02，可与 01、03 并行", [2]),
        ("02 — can run in parallel with 03", [2]),
        ("01 (needs 02's words). Independent of 03.", [1]),
        ("`01-data-layer`, ./02-文案.md", [1, 2]),
        ("[the store](./01-data-layer.md) & [02](02-%E6%96%87%E6%A1%88.md)", [1, 2]),
        ("01: Data layer; 03 Page, with 2 tabs", [1, 3]),
        ("01 Scaffold, 10 — The API, briefly", [1, 10]),
        ("10 API", [10]),
        ("Tickets 1 and 2", [1, 2]),
        ("工单01和02", [1, 2]),
        ("T01 02/03", [1, 2, 3]),
        ("01–03", [1, 2, 3]),
        ("~~01~~ 010", [10]),
        ("Data layer, API", [1, 10]),
        ("Page, with 2 tabs", [3]),
    ],
)
def test_blockers_are_the_tickets_named_and_not_those_in_remarks(read, typed, expected):
    reading = read(f"Status: ready\nBlocked by: {typed}\n")
    assert (numbers(reading), reading.doubts) == (expected, [])


@pytest.mark.parametrize(
    "line",
    [
        *(f"Blocked by: {typed}" for typed in ("07", "01 or 02", "01, design sign-off", "2 weeks of design", "TBD")),
        *(f"Blocked by: {typed}" for typed in ("01; ideally after 03", "JIRA-1", "../other/01-login.md", "01-login")),
        *(f"Blocked by: {typed}" for typed in ("?", "03-10", "02; 03 in parallel", "2026-01-02", "无线模块")),
        "Blocked by: None except 01",
        "Files: see the spec",
        "Status: done",
    ],
)
def test_what_is_in_doubt_is_reported_with_its_line_and_keeps_the_ticket_out(read, line):
    reading = read(f"# This\nStatus: ready\n{line}\n")
    assert (reading.state, [doubt.line for doubt in reading.doubts]) == (None, [3])


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("**/*.py, src/{a,b}/**", ["**/*.py", "src/{a,b}/**"]),
        ("app/[slug]/page.tsx、app/(shop)/**", ["app/[slug]/page.tsx", "app/(shop)/**"]),
        ("`my docs/a.md` (uses `lib/x`), Makefile", ["my docs/a.md", "Makefile"]),
        ("unknown", []),
    ],
)
def test_file_patterns_keep_their_own_signs(read, typed, expected):
    assert read(f"Status: ready\nFiles: {typed}\n").files == expected


@pytest.mark.parametrize(
    ("typed", "state"),
    [
        ("blocked waiting for keys", "blocked"),
        ("duplicate of 03", "blocked"),
        ("approved by PM", "approved"),
        ("进行中 @Claude1", "in-progress"),
        ("ready (for review)", "ready"),
        ("closed, fixed", "done"),
        ("approved pending legal check", None),
        ("done 2026-05-13 unless it breaks", None),
        ("done 50%", None),
    ],
)
def test_words_beside_a_status_are_read_as_on_the_board(read, typed, state):
    assert read(f"# This\nStatus: {typed}\n").state == state


@pytest.mark.parametrize(
    ("name", "typed"),
    [
        ("04-cart-and-till.md", "plan/search-and-pay/04-cart-and-till.md and 10-api.md"),
        ("04-cart-and-till.md", "[the cart](04-cart-and-till.md), `10-api`"),
        ("04-parallel-upload.md", "04-parallel-upload/10-api"),
        ("04 - Q&A, part 2.txt", "04 - Q&A, part 2.txt 和 10-api.md"),
        ("null-checks.md", "null-checks.md, 10"),
        ("04-x.md", "Nothing lost and found, API"),
    ],
)
def test_the_words_in_a_blockers_name_are_only_its_name(read, tmp_path, name, typed):
    (tmp_path / name).write_text("# Nothing lost and found\nStatus: done\n")
    assert read(f"Status: ready\nBlocked by: {typed}\n").after == [name, "10-api.md"]


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("---\ntitle: >-\n  Export the\n  basket\nstatus: To Do\n---\n", "Export the basket"),
        ("---\ntitle: |\n  Export the\n  basket\nowner: @me: now\nstatus: ready # soon\n---\n", "Export the basket"),
        ("---\ntitle: Export the\n  basket\nnotes: |\n  Status: done\nstatus: ready\n---\n", "Export the basket"),
        ("---\n# generated\nepic:\n  title: Shop\n  status: done\nstatus: ready\n---\n# Export\n", "Export"),
        ("---\ntitle: 'Sam''s \\basket'\nstatus: ready\n---\n", "Sam's \\basket"),
        ('---\ntitle: "\\u5bfc\\u51fa"\nstatus: ready\n---\n', "导出"),
        ("---\ntitle: Fix: the crash of #12\nstatus: ready\n---\n", "Fix: the crash of #12"),
        ("---\ntitle: >\n\tExport the\n\t\x1b[1mbasket\x1b[0m\nstatus: ready\n---\n", "Export the basket"),
        ("---\ntitle: Undo #12\nstatus: ready\n---\n", "Undo #12"),
        ("# Task ID: 20\n# Title: Cache prices\n# Status: ready\n# Description: All\n", "Cache prices"),
        ("## Title\n\nCache prices\n\n## Status\nready\n", "Cache prices"),
    ],
)
def test_a_title_is_what_its_writer_meant(read, text, title):
    reading = read(text)
    assert (reading.ticket.title, reading.state) == (title, "ready")
    assert not any("basket" in line for line in reading.ticket.body)


@pytest.mark.parametrize(
    "typed", ["#1, #2", "01, #2", "\n01\n02", "\n  - #1\n  - #2", "[\n  01,  # first\n  '02'\n]", "|\n  1\n  2"]
)
def test_front_matter_loses_no_blocker(read, typed):
    assert numbers(read(f"---\nstatus: ready\nblocked_by: {typed}\n---\n")) == [1, 2]


PIECES = ["Status:", "Blocked by:", "Files:", "## ", "\n", "\r", " ", "- ", "|", "---", "```", "<!--", "**", "`"]
PIECES += ["01", "2", "-", "/", ".", ",", ";", "(", ")", "[", "]", "#", "done", "²", "与", "parallel", "None", "==="]


@given(st.lists(st.sampled_from(PIECES)).map("".join), st.sampled_from(["", "Blocked by: ", "## Files\n"]))
def test_no_text_crashes_the_readers(text, lead):
    ticket = Ticket("01-a.md", lead + text)
    assert ticket.title
    assert all("\n" not in line for line in ticket.body)
    for read_field in (state_of, files_of, Folder([ticket, Ticket("02-b.md", "")]).blockers):
        with suppress(Unclear):
            read_field(ticket)
