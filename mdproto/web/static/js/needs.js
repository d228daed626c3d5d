// What waits for the PM: submissions, questions, blocked and held tasks, and approved code that is not on its branch.
import { verbButton } from "./actions.js";
import { byId, h, memo, sync } from "./dom.js";
import { button, clock, count, heading, icon, person, taskHref } from "./parts.js";
import { on, store } from "./store.js";
import { number, t } from "./words.js";

const FIRST = 4;
const STEP = 40;
const KINDS = {
  review: { state: "submitted", verbs: ["approve", "reject"], says: (task) => task.self_test },
  question: { state: "ready", verbs: ["answer"], says: (task) => task.question },
  blocked: { state: "blocked", verbs: ["unblock"], says: (task) => task.reason ?? t("no reason") },
  unlanded: { state: "rejected", verbs: ["block"], says: (task) => t(`end.${task.unlanded}.fix`) },
  held: { state: "draft", verbs: ["assign"], says: (task) => task.held.reason },
};

const kindOf = (task) => task.needs;

export const needsYou = () => store.tasks.filter(kindOf);

function item(task) {
  const kind = kindOf(task);
  const { state, verbs, says } = KINDS[kind];
  return h(
    "li.need",
    { "data-state": state, "data-kind": kind },
    h("span.badge", null, t(`need.${kind}`)),
    h(
      "a.need-text",
      { href: taskHref(task.id), "data-task": task.id, "data-focus": `need ${task.id}` },
      h("span.need-title", null, h("span.id", null, task.id), h("strong", null, task.title)),
      h("span.need-says", null, says(task)),
    ),
    h("span.need-who", null, task.owners.map(person), task.moved && clock("ago", task.moved)),
    h(
      "span.need-verbs",
      null,
      verbs
        .filter((verb) => task.verbs.includes(verb))
        .map((verb) => verbButton(verb, task, verb === "approve" ? "good" : "plain")),
    ),
  );
}

export function mountNeeds() {
  const keep = memo();
  const list = h("ul.panel");
  const shown = Object.fromEntries(Object.keys(KINDS).map((kind) => [kind, FIRST]));

  function group(kind, tasks) {
    const hidden = tasks.length - shown[kind];
    const showMore = () => {
      shown[kind] += STEP;
      render();
    };
    return [
      tasks.slice(0, shown[kind]).map((task) => keep(task.id, task, () => item(task))),
      hidden > 0 &&
        keep(kind, hidden, () =>
          h(
            "li.more",
            null,
            button("quiet", null, t(`more.${kind}`, { n: number(hidden) }), showMore, { "data-focus": kind }),
          ),
        ),
    ];
  }

  function render() {
    // The longest wait comes first.
    const tasks = needsYou().sort(
      (a, b) => a.priority - b.priority || (a.moved ?? Infinity) - (b.moved ?? Infinity) || 0,
    );
    sync(
      list,
      Object.keys(KINDS).map((kind) =>
        group(
          kind,
          tasks.filter((task) => kindOf(task) === kind),
        ),
      ),
      !tasks.length && h("li.calm", null, icon("check"), t("needs.none")),
    );
    sync(byId("needs"), heading("needs", tasks.length > 0 && count(tasks.length)), list);
    keep.sweep();
  }

  on("tasks", render);
  render();
}
