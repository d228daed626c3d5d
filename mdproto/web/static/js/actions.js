// Asking for a verb. Whether it is allowed is the judge's to say, and a refusal shows its findings.
import { post } from "./api.js";
import { byId, h } from "./dom.js";
import { button, finding, iconButton, refusal, toast } from "./parts.js";
import { loadBoard, store } from "./store.js";
import { t } from "./words.js";

const line = (name, more) => h("input", { name, autocomplete: "off", ...more });
const area = (name, more) => h("textarea", { name, rows: 3, ...more });
const choice = (name, options, selected) =>
  h(
    "select",
    { name },
    options.map(([value, label]) => h("option", { value, selected: value === selected }, label)),
  );
const field = (key, control) => h("label.field", null, h("span", null, t(`field.${key}`)), control);
const reason = () => [field("reason", area("reason", { required: true }))];
const owner = (selected) =>
  field(
    "owner",
    choice(
      "owner",
      [...new Set([...store.board.roles.map((role) => role.name), "PM"])].map((name) => [name, name]),
      selected,
    ),
  );

function unblockFields(task, to = "") {
  const states = Object.keys(task.moves).filter((state) => task.moves[state] === "unblock");
  const options = [["", t("where it was")], ...states.map((state) => [state, t(`state.${state}`)])];
  return [field("answer", area("answer")), field("to", choice("to", options, to))];
}

// A verb with no fields is one click.
const VERBS = {
  approve: { icon: "check", kind: "good", verdict: true },
  reject: { icon: "back", fields: reason, verdict: true },
  dispatch: { icon: "send", kind: "primary" },
  close: { icon: "check", kind: "primary", verdict: true },
  claim: { icon: "play", kind: "primary" },
  submit: {
    icon: "send",
    kind: "primary",
    fields: () => [field("test", line("test", { required: true })), field("commit", line("commit", { placeholder: "HEAD" }))],
  },
  unblock: { icon: "play", kind: "primary", fields: unblockFields },
  block: { icon: "block", fields: reason },
  answer: { icon: "reply", kind: "primary", fields: () => [field("answer", area("text", { required: true }))] },
  assign: { kind: "quiet", fields: (task) => [owner(task.owners[0])] },
  note: { kind: "quiet", fields: () => [field("note", area("text", { required: true }))] },
  ask: { kind: "quiet", fields: () => [field("question", area("text", { required: true }))] },
  cancel: { kind: "quiet", fields: reason },
};

export function showDialog(title, ...content) {
  const dialog = byId("form");
  dialog.replaceChildren(
    h(
      "header",
      null,
      h("h2", { id: "form-title" }, title),
      iconButton("close", t("dismiss"), () => dialog.close()),
    ),
    ...content,
  );
  if (!dialog.open) dialog.showModal();
  dialog.querySelector("input, textarea, select, [type=submit]")?.focus();
}

async function perform(verb, values) {
  const done = await post(`verbs/${verb}`, values);
  await loadBoard();
  toast(
    t(`did.${verb}`, { id: done.id, role: values.role ?? t("the project") }),
    done.commit && h("code", null, done.commit.slice(0, 7)),
  );
  return done;
}

function showWarnings(done) {
  if (done.findings.length) showDialog(t("warnings"), h("ul.refusal", null, done.findings.map(finding)));
}

const underWay = new Set();

/** Do it at once. A second click while the first is under way is dropped. */
export async function act(verb, values = {}) {
  const key = JSON.stringify([verb, values]);
  if (underWay.has(key)) return;
  underWay.add(key);
  try {
    showWarnings(await perform(verb, values));
  } catch (error) {
    showDialog(t("refused"), refusal(error));
  } finally {
    underWay.delete(key);
  }
}

/** Ask first. After a refusal the form stays, with what was typed. */
function openForm(verb, title, fields, toValues) {
  const submit = h("button.primary", { type: "submit" }, t(`verb.${verb}`));
  const outcome = h("div");
  const onsubmit = async (event) => {
    event.preventDefault();
    if (submit.disabled) return;
    submit.disabled = true;
    try {
      const typed = Object.fromEntries([...new FormData(form)].filter(([, value]) => value));
      const done = await perform(verb, toValues(typed));
      if (form.isConnected) byId("form").close();
      showWarnings(done);
    } catch (error) {
      if (form.isConnected && byId("form").open) outcome.replaceChildren(refusal(error));
      else showDialog(t("refused"), refusal(error));
    } finally {
      submit.disabled = false;
    }
  };
  const onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  };
  const form = h(
    "form",
    { onsubmit, onkeydown },
    fields,
    outcome,
    h(
      "footer",
      null,
      button("quiet", null, t("dismiss"), () => byId("form").close()),
      submit,
    ),
  );
  showDialog(title, form);
}

/** `confirm` asks even for a one-click verb: a key or a drag is too easily made by accident. */
export function begin(verb, task, { confirm = false, to } = {}) {
  const { fields, verdict } = VERBS[verb];
  // A verdict is on the submission that was on the screen, not on one that arrives while a form is open.
  const about = { id: task.id, ...(verdict && task.submitted && { seen: task.submitted }) };
  if (!fields && !confirm) return act(verb, about);
  const subject = h("p.subject", null, task.title, verb === "answer" && h("q", null, task.question));
  return openForm(verb, `${t(`verb.${verb}`)} ${task.id}`, [subject, fields?.(task, to)], (typed) => ({
    ...about,
    ...typed,
  }));
}

export const verbButton = (verb, task, kind = VERBS[verb].kind ?? "plain") =>
  button(kind, VERBS[verb].icon, t(`verb.${verb}`), () => begin(verb, task), { "data-focus": `${verb} ${task.id}` });

export const verbButtons = (task) =>
  Object.keys(VERBS)
    .filter((verb) => task.verbs.includes(verb))
    .map((verb) => verbButton(verb, task));

export function beginAdd() {
  const list = (text, separator) =>
    (text ?? "")
      .split(separator)
      .map((item) => item.trim())
      .filter(Boolean);
  const priorities = [["", "P2"], ...["P0", "P1", "P3"].map((p) => [p, p])].sort((a, b) => a[1].localeCompare(b[1]));
  const fields = [
    field("title", line("title", { required: true })),
    h("div.pair", null, owner(store.filter.owner), field("priority", choice("priority", priorities, ""))),
    field("description", area("description", { rows: 4 })),
    h(
      "div.pair",
      null,
      field("files", line("files", { placeholder: "src/api/**, docs/*.md" })),
      field("after", line("after", { placeholder: "T12, T13" })),
    ),
    field("accept", line("accept", { placeholder: "npm test" })),
  ];
  openForm("add", t("new task"), fields, (typed) => ({
    ...typed,
    files: list(typed.files, /[,，、](?![^{]*\})/),
    after: list(typed.after, /[\s,，、]+/),
  }));
}
