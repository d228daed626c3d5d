// The open task. The address says which, so Back closes it and a link opens it.
import { verbButtons } from "./actions.js";
import { coalesced, get } from "./api.js";
import { riskButton } from "./approving.js";
import { byId, h, memo, sync } from "./dom.js";
import { output } from "./output.js";
import { clock, count, endBadge, finding, iconButton, person, refusal, stateBadge, taskLink } from "./parts.js";
import { diff, lineCounts, prose } from "./prose.js";
import { on, store } from "./store.js";
import { money, named, span, t } from "./words.js";

const MOST_LINKS = 30;
const TONES = { finished: "good", failed: "bad", fatal: "bad", "timed-out": "bad" };

export const openTaskId = () =>
  location.hash.startsWith("#task/") ? decodeURIComponent(location.hash.slice(6)) : null;

const section = (key, beside, ...content) => h("section", { "data-part": key }, h("h3", null, t(key), beside), content);
const code = (text) => h("code", null, text);
const facts = (rows) =>
  h(
    "dl.facts",
    null,
    rows.filter(([, value]) => value?.length).map(([key, value]) => [h("dt", null, t(key)), h("dd", null, value)]),
  );
const callout = (state, key, text) => h("p.callout", { "data-state": state }, h("strong", null, t(key)), text);

const top = (task) =>
  h(
    "div.task-top",
    null,
    task.status && stateBadge(task.status),
    endBadge(task),
    h("span.id", null, task.id),
    task.archived && h("span.badge", null, t("archived")),
    iconButton("close", t("dismiss"), () => byId("task").close()),
  );

function summary(task, row, dependants) {
  const reasonKey = task.reason === task.sent_back ? "sent back" : "field.reason";
  return h(
    "section",
    null,
    task.question && callout("ready", "need.question", task.question),
    task.reason && task.reason !== task.question && callout(task.status, reasonKey, task.reason),
    task.sent_back && task.sent_back !== task.reason && callout("rejected", "sent back", task.sent_back),
    facts([
      ["field.owner", task.owners.map(person)],
      ["field.priority", task.priority !== null && task.priority !== 2 ? `P${task.priority}` : ""],
      ["field.files", task.files.map(code)],
      ["field.after", task.after.map(taskLink)],
      ["stacked on", row?.stacked_on?.map(taskLink)],
      ["waits", row?.waits?.reason],
      ["needed by", dependants.map(taskLink)],
      ["field.accept", task.accept && [code(task.accept)]],
      ["next try", task.retry && [clock("until", task.retry)]],
    ]),
  );
}

/** A line that opens to the run's output and changes, which are fetched only then. */
function runDetails(run, open, ...label) {
  async function ontoggle() {
    if (!node.open || node.querySelector(".output")) return;
    node.append(output(run.id));
    const found = run.ended && (await get(`runs/${encodeURIComponent(run.id)}/diff`).catch(() => null));
    if (found?.files?.length) node.append(h("div.run-diff", null, diff(found)));
  }
  const node = h(
    "details.file",
    { open, ontoggle },
    h("summary", null, label),
    (["test", "restack"].includes(run.kind) ? [] : [run.detail, ...run.refusals])
      .filter(Boolean)
      .map((text) => h("p.run-note", null, text)),
  );
  return node;
}

function runLine(run) {
  const state = run.outcome ? named("outcome", run.outcome) : t("agent.running");
  return runDetails(
    run,
    !run.ended,
    h("span.badge", { "data-tone": run.outcome ? TONES[run.outcome] : "warn" }, state),
    h("span.run-name", null, named("run", run.kind), run.role && h("span.muted", null, ` · ${run.role}`)),
    run.cost != null && h("span.id", null, money(run.cost)),
    run.ended
      ? [h("span.id", null, span(run.ended - run.started)), clock("ago", run.started)]
      : clock("since", run.started),
  );
}

function testResult(test) {
  const [tone, key] =
    test.passed === null ? ["warn", "agent.running"] : test.passed ? ["good", "test.passed"] : ["bad", "test.failed"];
  return section(
    "test",
    null,
    runDetails(
      test,
      test.passed !== true,
      h("span.badge", { "data-tone": tone }, t(key)),
      h(
        "span.run-name",
        null,
        code(test.commit.slice(0, 7)),
        test.kind === "restack" && h("span.muted", null, ` ${t("test.restacked")}`),
        !test.of_submission && h("span.muted", null, ` ${t("test.other commit")}`),
      ),
      clock("ago", test.started),
    ),
  );
}

function submission({ test, author, time, commit, artifacts }) {
  return section(
    "submission",
    null,
    facts([
      ["field.test", test],
      ["field.commit", commit && [code(commit), h("span.muted", null, [author, time].filter(Boolean).join(" · "))]],
      ["artifacts", artifacts],
    ]),
  );
}

function changes(found) {
  const total = (key) => found.files.reduce((sum, file) => sum + file[key], 0);
  if (!found.commit) return section("diff", null, h("p.muted", null, t("diff.no commit")));
  const target = h("span.muted", null, t("diff.target", { branch: found.target.replace("refs/heads/", "") }));
  return section("diff", [lineCounts({ added: total("added"), removed: total("removed") }), target], diff(found));
}

function sinceLastLook(since) {
  return section(
    "since",
    code(since.commit.slice(0, 7)),
    since.in_full.length > 0 && h("p.muted", null, t("since.in full", { paths: since.in_full.join(", ") })),
    since.files.length ? diff(since) : h("p.muted", null, t("since.same")),
  );
}

function move({ from, to, role, reason, override, time, commit, by_supervisor: automatic }) {
  const what = from === to ? t("history.edited") : !to ? t("history.removed") : t(`state.${to}`);
  return h(
    "li",
    { "data-state": from === to ? null : to },
    h("strong", null, what),
    h(
      "span.muted",
      null,
      [!from && to && t("history.added"), role, automatic && t("history.supervisor")].filter(Boolean).join(" · "),
    ),
    override && h("span.badge", { "data-tone": "bad" }, `${t("history.override")}: ${override}`),
    clock("ago", time),
    code(commit.slice(0, 7)),
    reason && h("p", null, reason),
  );
}

const source = ({ path, line, text }) =>
  h("details.file", null, h("summary", null, h("span.path", null, `${path}:${line}`)), h("pre.source", null, text));

export function mountTask() {
  const dialog = byId("task");
  const keep = memo();
  const head = h("header.task-head");
  const body = h("div.task-body", { tabindex: -1, autofocus: true });
  const runs = h("section", { "data-part": "runs" });
  let submitted = { key: null };
  dialog.append(head, body);

  function drawHead(task) {
    const row = store.byId.get(task.id);
    sync(
      head,
      keep("top", [task.id, task.status, task.outcome, row?.unlanded], () => top({ ...row, ...task })),
      h("h2", { id: "task-title" }, task.title),
      row?.verbs.length > 0 && keep("verbs", row, () => h("div.task-verbs", null, verbButtons(row), riskButton(row, "quiet"))),
    );
  }

  function draw(task, found) {
    const part = (name, data, make) => keep(`${task.id} ${name}`, data, make);
    const dependants = store.tasks
      .filter((other) => other.after.includes(task.id))
      .slice(0, MOST_LINKS)
      .map((other) => other.id);
    const row = store.byId.get(task.id);
    const linked = [...task.after, ...(row?.stacked_on ?? []), ...dependants].map((id) => [id, store.byId.get(id)?.status]);
    drawHead(task);
    const cost = task.runs.reduce((sum, run) => sum + run.cost, 0);
    sync(
      runs,
      h("h3", null, t("runs"), count(task.runs.length), cost > 0 && h("span.count", null, money(cost))),
      task.runs.map((run) => part(run.id, run, () => runLine(run))),
    );
    sync(
      body,
      part("summary", [task.text, task.reason, task.retry, linked, row], () => summary(task, row, dependants)),
      task.prose.length > 0 &&
        part("prose", task.prose, () => section("field.description", null, h("div.prose", null, prose(task.prose)))),
      task.submissions.length > 0 && part("submission", task.submissions, () => submission(task.submissions.at(-1))),
      task.warnings.length > 0 &&
        part("warnings", task.warnings, () =>
          section("before approving", null, h("ul.refusal", null, task.warnings.map(finding))),
        ),
      task.test && part("test", task.test, () => testResult(task.test)),
      row?.untested && part("untested", 0, () => section("test", null, h("p.muted", null, t("test.untested")))),
      found?.since && part("since", submitted.key, () => sinceLastLook(found.since)),
      found && part("diff", submitted.key, () => changes(found)),
      task.notes.length > 0 &&
        part("notes", task.notes, () =>
          section(
            "notes",
            null,
            h(
              "div.prose",
              null,
              h(
                "ul",
                null,
                task.notes.map((note) => h("li", null, note)),
              ),
            ),
          ),
        ),
      task.runs.length > 0 && runs,
      task.history.length > 0 &&
        part("history", task.history, () =>
          section("history", null, h("ol.timeline", null, task.history.toReversed().map(move))),
        ),
      part("source", [task.line, task.text], () => source(task)),
    );
    keep.sweep();
  }

  const load = coalesced(async () => {
    const id = openTaskId();
    if (!id) return;
    try {
      const path = `tasks/${encodeURIComponent(id)}`;
      const task = await get(path);
      const key = JSON.stringify([id, task.submissions.at(-1)]);
      if (submitted.key !== key) submitted = { key, diff: task.submissions.length ? await get(`${path}/diff`) : null };
      if (id === openTaskId()) draw({ ...task, retry: store.agents?.retries[task.id] }, submitted.diff);
    } catch (error) {
      if (id === openTaskId()) sync(body, refusal(error));
    }
  });

  let lastShown = null;

  function follow() {
    const id = openTaskId();
    if (!id) return dialog.close();
    lastShown = id;
    drawHead(store.byId.get(id) ?? { id, title: "" });
    sync(body);
    keep.sweep();
    if (!dialog.open) dialog.showModal();
    body.focus();
    return load();
  }

  dialog.addEventListener("close", () => {
    if (dialog.open) return;
    if (openTaskId() === lastShown) history.pushState(null, "", location.pathname + location.search);
    sync(body);
    keep.sweep();
    // An action moves the card to another column, and the focus goes with it.
    if (document.activeElement === document.body || dialog.contains(document.activeElement)) {
      document.querySelector(`.card[data-task="${CSS.escape(lastShown)}"]`)?.focus({ preventScroll: true });
    }
  });
  // A click on the backdrop closes it, but not a selection that is dragged out to there.
  let pressed = null;
  dialog.addEventListener("pointerdown", ({ target }) => (pressed = target));
  dialog.addEventListener("click", ({ target }) => target === dialog && pressed === dialog && dialog.close());
  addEventListener("hashchange", follow);
  on("board agents", load);
  follow();
}
