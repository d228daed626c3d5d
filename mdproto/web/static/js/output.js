// A run's output, followed for as long as it runs and is on the screen. The logs do not say in which order stdout
// and stderr were written, so each has a pane of its own, and each shows its newest lines.
import { coalesced, get } from "./api.js";
import { h } from "./dom.js";
import { t } from "./words.js";

const INTERVAL_MS = 700;
const NEAR_PX = 200;
const MOST_BYTES = 256 * 1024; // that are held, or fetched to catch up, while the reader is at the end

/** Pages are only added, above or below, so what is being read neither moves nor loses its selection. */
function pane(run, stream) {
  const node = h(`pre.${stream}`, { tabindex: 0, "aria-label": stream, hidden: true });
  const fetchPage = (query) => get(`runs/${encodeURIComponent(run)}/output/${stream}`, query).catch(() => null);
  // The other pane takes room from this one when it gets its first line, and the observer says so only a frame later.
  let height = 0;
  const isAtTheEnd = () => node.scrollHeight - node.scrollTop - Math.max(height, node.clientHeight) < 8;
  let pages = [];

  function drawn({ log, start, end, text }) {
    if (text) node.hidden = false;
    return { log, start, end, node: h("span", null, text) };
  }

  const showEarlier = coalesced(async () => {
    while (pages[0]?.start > 0 && node.scrollTop < NEAR_PX && (node.hidden || node.checkVisibility())) {
      const first = pages[0];
      const page = await fetchPage({ before: first.start });
      if (page?.log !== first.log || pages[0] !== first) return;
      const below = node.scrollHeight - node.scrollTop;
      pages.unshift(drawn(page));
      node.prepend(pages[0].node);
      node.scrollTop = node.scrollHeight - below;
    }
  });

  /** Whether there is no more to come. */
  async function showLater() {
    const last = pages.at(-1);
    const page = await fetchPage(last && { after: last.end });
    if (!page) return false;
    const follows = isAtTheEnd();
    // After `setup`, the run has another log.
    if (last && (page.log !== last.log || (follows && page.size - page.end > MOST_BYTES))) {
      pages = [];
      node.replaceChildren();
      return showLater();
    }
    if (last && page.end === last.end) return page.ended;
    pages.push(drawn(page));
    node.append(pages.at(-1).node);
    if (follows) {
      const isSpare = () => pages.length > 1 && node.scrollHeight - pages[0].node.offsetHeight > 20 * NEAR_PX;
      while (page.end - pages[0].end > MOST_BYTES && isSpare()) pages.shift().node.remove();
      node.scrollTop = node.scrollHeight;
      height = node.clientHeight;
    }
    await showEarlier();
    return follows && page.end < page.size ? showLater() : page.ended && page.end === page.size;
  }

  node.addEventListener("scroll", showEarlier);
  new ResizeObserver(() => {
    if (isAtTheEnd()) node.scrollTop = node.scrollHeight;
    height = node.clientHeight;
  }).observe(node);
  return { node, showLater };
}

export function output(run) {
  const panes = ["stderr", "stdout"].map((stream) => pane(run, stream));
  const node = h(
    "div.output",
    { role: "group", "aria-label": t("output"), "data-empty": t("output.none") },
    panes.map((each) => each.node),
  );

  async function follow() {
    if (!node.isConnected) return;
    if (!document.hidden && node.checkVisibility()) {
      if ((await Promise.all(panes.map((each) => each.showLater()))).every(Boolean)) return;
    }
    setTimeout(follow, INTERVAL_MS);
  }

  setTimeout(follow);
  return node;
}
