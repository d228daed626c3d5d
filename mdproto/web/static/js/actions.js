// Asking for a verb. Whether it is allowed is the judge's to say, and a refusal shows its findings.
import { post } from "./api.js";
import { byId, h } from "./dom.js";
import { button, finding, iconButton, refusal, toast } from "./parts.js";
import { loadBoard, store } from "./store.js";
import { said, t } from "./words.js";

export const verbLabel = (verb) => said(store.verbs[verb].label);

const choice = (name, options, selected) =>
  h(
    "select",
    { name },
    options.map(([value, label]) => h("option", { value, selected: value === selected }, label)),
  );

// The control for each kind of field. Any other kind is one line of text.
const CONTROLS = {
  text: ({ name, required }) => h("textarea", { name, rows: 3, required }),
  role({ name }, { task }) {
    const roles = new Set([...store.board.roles.map((role) => role.name), "PM"]);
    return choice(
      name,
      [...roles].map((role) => [role, role]),
      task ? task.owners[0] : store.filter.owner,
    );
  },
  state({ name }, { verb, task, to = "" }) {
    const states = Object.keys(task.moves).filter((state) => task.moves[state] === verb);
    return choice(name, [["", t("where it was")], ...states.map((state) => [state, t(`state.${state}`)])], to);
  },
  priority: ({ name }) =>
    choice(
      name,
      ["P0", "P1", "P2", "P3"].map((priority) => [priority === "P2" ? "" : priority, priority]),
      "",
    ),
};
const line = ({ name, required, example }) => h("input", { name, autocomplete: "off", required, placeholder: example });

function formFields(about) {
  const field = (each) =>
    h("label.field", null, h("span", null, said(each.label)), (CONTROLS[each.kind] ?? line)(each, about));
  return store.verbs[about.verb].form.map((row) => (row.length > 1 ? h("div.pair", null, row.map(field)) : field(row[0])));
}

/** What was typed, with each list split. A comma inside `{a,b}` belongs to its glob. */
function formValues(verb, form) {
  const typed = Object.fromEntries([...new FormData(form)].filter(([, value]) => value));
  for (const { name, kind, many } of store.verbs[verb].form.flat()) {
    if (!many || !typed[name]) continue;
    const items = typed[name].split(kind === "path" ? /[,，、](?![^{]*\})/ : /[\s,，、]+/);
    typed[name] = items.map((item) => item.trim()).filter(Boolean);
  }
  return typed;
}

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

export async function perform(verb, values) {
  const done = await post(`verbs/${verb}`, values);
  await loadBoard();
  toast(
    said(store.verbs[verb].did, { id: done.id, role: values.role ?? t("the project") }),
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

const sending = (verb, given) => (form) => perform(verb, { ...given, ...formValues(verb, form) });

/** Ask first. After a refusal the form stays, with what was typed. */
export function openForm(verb, title, fields, send = sending(verb)) {
  const submit = h("button.primary", { type: "submit" }, verbLabel(verb));
  const outcome = h("div");
  const onsubmit = async (event) => {
    event.preventDefault();
    if (submit.disabled) return;
    submit.disabled = true;
    try {
      const done = await send(form);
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
  const { form, takes_seen } = store.verbs[verb];
  // A verdict is on the submission that was on the screen, not on one that arrives while a form is open.
  const given = { id: task.id, ...(takes_seen && task.submitted && { seen: task.submitted }) };
  if (!form.length && !confirm) return act(verb, given);
  const subject = h("p.subject", null, task.title, verb === "answer" && h("q", null, task.question));
  return openForm(verb, `${verbLabel(verb)} ${task.id}`, [subject, formFields({ verb, task, to })], sending(verb, given));
}

export const verbButton = (verb, task, tone = store.verbs[verb].tone) =>
  button(tone, store.verbs[verb].icon || null, verbLabel(verb), () => begin(verb, task), {
    "data-focus": `${verb} ${task.id}`,
  });

/** The quiet ones come last. */
export const verbButtons = (task) =>
  Object.values(store.verbs)
    .filter(({ name }) => task.verbs.includes(name))
    .sort((a, b) => (a.tone === "quiet") - (b.tone === "quiet"))
    .map(({ name }) => verbButton(name, task));

export const beginAdd = () => openForm("add", t("new task"), formFields({ verb: "add" }));
