"""A run's output, a page at a time."""

import pytest
from playwright.sync_api import expect

from mdproto.web import log_pages
from tests.supervisor.team import SUBMIT
from tests.support import task, until

# The number of the line at the top of the pane.
TOP_LINE = """(pane) => {
  const { left, top } = pane.getBoundingClientRect();
  const { offsetNode, offset } = document.caretPositionFromPoint(left + 14, top + 14);
  return parseInt(offsetNode.textContent.slice(offsetNode.textContent.lastIndexOf("\\n", offset) + 1));
}"""
AT_THE_END = "(pane) => pane.scrollHeight - pane.scrollTop - pane.clientHeight < 8"
# The answer for stderr is held back until stdout has its last line, and so comes before the next frame is drawn.
STDERR_JUST_AFTER = """{
  const plain = fetch;
  const drawn = new Promise((resolve) => {
    const look = () => document.querySelector(".stdout")?.textContent.includes("3000 is") && resolve();
    new MutationObserver(look).observe(document, { childList: true, subtree: true });
  });
  let hasCome;
  const waiting = new Promise((resolve) => (hasCome = resolve));
  fetch = async (url, options) => {
    if (url.includes("/output/stdout")) await waiting;
    if (!url.includes("/output/stderr")) return plain(url, options);
    const body = await (await plain(url, options)).json();
    hasCome();
    await drawn;
    return { ok: true, json: () => body };
  };
}"""


def test_pages_meet_in_both_directions_whatever_the_length_of_a_line(tmp_path):
    whole, log = "".join(f"{n} {'长' * (n % 7 * 9000)}\n" for n in range(20)), tmp_path / "log"
    assert log_pages.before(log, None) == log_pages.after(log, 0) == ("", 0, 0, 0)
    log.write_text(whole + "half a li", "utf-8")
    back, forth = [log_pages.before(log, None)], [log_pages.after(log, 0)]
    while back[0].start:
        back.insert(0, log_pages.before(log, back[0].start))
    while forth[-1].text:
        forth.append(log_pages.after(log, forth[-1].end))
    assert "".join(page.text for page in back) == "".join(page.text for page in forth) == whole
    assert min(len(back), len(forth)) > 3


@pytest.mark.faces
def test_the_newest_line_stays_in_view_when_the_other_pane_opens_in_the_same_frame(team, serve_command, visit):
    team.agent(f"seq -f 'warning %g' 40 >&2; seq -f '%g is a line' 3000; await end; {SUBMIT}")
    team.plan(task("T1"))
    team.background()
    page = visit(serve_command())
    live = page.locator('[data-role="Claude1"] .stdout')
    expect(live).to_contain_text("3000 is")
    page.add_init_script(STDERR_JUST_AFTER)
    page.reload()
    expect(page.locator('[data-role="Claude1"] .stderr')).to_contain_text("warning 40")
    until(lambda: live.evaluate(AT_THE_END), 10)
    team.go("end")


@pytest.mark.faces
def test_the_newest_lines_show_and_a_reader_who_scrolls_back_stays_put_and_reaches_the_start(
    team, serve_command, visit
):
    lines = "seq -f '%g is a line of output that is long enough'"
    team.agent(f"seq -f 'warning %g' 40 >&2; {lines} 3000; await more; {lines} 3001 3500; await end; {SUBMIT}")
    team.plan(task("T1"))
    team.background()
    page = visit(serve_command())
    live = page.locator('[data-role="Claude1"] .stdout')
    expect(live).to_contain_text("3000 is")
    live.scroll_into_view_if_needed()
    until(lambda: live.evaluate(AT_THE_END))
    assert live.evaluate(TOP_LINE) > 2990

    page.click('.card[data-task="T1"]')
    pane = page.locator('[data-part="runs"] .stdout')
    expect(pane).to_contain_text("3000 is")
    pane.scroll_into_view_if_needed()
    pane.evaluate("(pane) => pane.scrollBy(0, -2000)")
    reading = pane.evaluate(TOP_LINE)
    team.go("more")
    expect(pane).to_contain_text("3500 is")
    team.go("end")
    expect(page.locator('[data-part="runs"] > details > summary')).to_contain_text("Finished")
    pane.scroll_into_view_if_needed()
    assert pane.evaluate(TOP_LINE) == reading < 2950

    until(lambda: pane.evaluate("(pane) => { pane.scrollTop = 0; return pane.textContent.startsWith('1 is') }"))
    assert [line.split()[0] for line in pane.text_content().splitlines()[:3500]] == [str(n) for n in range(1, 3501)]
