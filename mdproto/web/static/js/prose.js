// A task's description and its diff, as elements.
import { h } from "./dom.js";
import { number, t } from "./words.js";

const OPEN_LINES = 400;

/** The server sends markdown as a tree of strings and `[tag, children, href]`, from a short list of tags. */
export function prose(nodes) {
  return nodes.map((node) => {
    if (typeof node === "string") return node;
    const [tag, children, href] = node;
    return h(tag, href && { href, target: "_blank", rel: "noopener noreferrer" }, prose(children));
  });
}

export const lineCounts = ({ added, removed }) =>
  h("span.line-counts", null, h("ins", null, `+${number(added)}`), h("del", null, `−${number(removed)}`));

function patchLines(patch) {
  let [before, after] = [0, 0];
  return patch.split("\n").map((line) => {
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(line);
    if (hunk) [before, after] = [Number(hunk[1]), Number(hunk[2])];
    const kind = { "+": "added", "-": "removed", " ": "same" }[line[0]] ?? "hunk";
    const numbers = [
      ["same", "removed"].includes(kind) ? before++ : "",
      ["same", "added"].includes(kind) ? after++ : "",
    ];
    return h(`div.${kind}`, { "data-before": numbers[0], "data-after": numbers[1] }, line);
  });
}

/** The first files are open. The lines of the others are drawn when they are opened. */
export function diff({ files, truncated }) {
  let room = OPEN_LINES;
  const file = (change) => {
    room -= change.patch?.split("\n").length ?? 0;
    const lines = h("div.patch", { tabindex: 0 });
    const instead = h("div.hunk", null, t(change.patch === null ? "diff.too large" : "diff.no lines"));
    const draw = () =>
      lines.firstChild || lines.append(h("div", null, change.patch ? patchLines(change.patch) : instead));
    if (room >= 0) draw();
    return h(
      "details.file",
      { open: room >= 0, ontoggle: draw },
      h(
        "summary",
        null,
        h("span.path", null, change.path),
        change.outside && h("span.badge", { "data-state": "rejected" }, t("diff.outside")),
        lineCounts(change),
      ),
      lines,
    );
  };
  return [
    files.map(file),
    !files.length && h("p.muted", null, t("diff.empty")),
    truncated && h("p.muted", null, t("diff.truncated")),
  ];
}
