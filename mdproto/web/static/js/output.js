// A run's output, followed for as long as it runs and is on the screen.
import { get } from "./api.js";
import { h } from "./dom.js";
import { t } from "./words.js";

const INTERVAL_MS = 700;

export function output(run) {
  const [stdout, stderr] = [h("span"), h("span.stderr")];
  const node = h("pre.output", { tabindex: 0, "aria-label": t("output"), "data-empty": t("output.none") });

  function show(text) {
    const atTheEnd = node.scrollHeight - node.scrollTop - node.clientHeight < 24;
    // Text that has not changed is left alone, so that it can be selected.
    if (stdout.textContent !== text.stdout) stdout.textContent = text.stdout;
    if (stderr.textContent !== text.stderr) stderr.textContent = text.stderr;
    if (!node.firstChild && (text.stdout || text.stderr)) node.append(stdout, stderr);
    if (atTheEnd) node.scrollTop = node.scrollHeight;
  }

  async function follow() {
    if (!node.isConnected) return;
    if (!document.hidden && node.checkVisibility()) {
      const text = await get(`runs/${encodeURIComponent(run)}/output`).catch(() => null);
      if (text) show(text);
      if (text?.ended) return;
    }
    setTimeout(follow, INTERVAL_MS);
  }

  setTimeout(follow);
  return node;
}
