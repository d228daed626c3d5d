// The page's copy of what the server last said, kept fresh by its events.
import { coalesced, get, openEvents } from "./api.js";

export const STATES = ["draft", "ready", "in-progress", "submitted", "approved", "rejected", "done", "blocked"];
const RETRY_MS = 2000;
const HIDDEN_POLL_MS = 10000;

export const store = {
  board: null, // all of /api/board but its tasks
  byId: new Map(),
  tasks: [],
  agents: null,
  verbs: null, // /api/verbs, by name
  link: "live", // or "offline", or "expired" when the server no longer takes the token
  filter: { text: "", owner: "" },
};

const changes = new EventTarget();
export const announce = (topic) => changes.dispatchEvent(new Event(topic));
export const on = (topics, listener) => topics.split(" ").forEach((topic) => changes.addEventListener(topic, listener));

function setLink(link) {
  if (store.link === link) return;
  store.link = link;
  announce("link");
}

async function ask(path, query) {
  try {
    const answer = await get(path, query);
    setLink("live");
    return answer;
  } catch (error) {
    setLink(error.status === 401 ? "expired" : "offline");
    return null;
  }
}

export const loadBoard = coalesced(async () => {
  const [answer, verbs] = await Promise.all([
    ask("board", { since: store.board?.revision ?? 0 }),
    store.verbs ? [] : ask("verbs"),
  ]);
  if (!answer || !verbs) return;
  store.verbs ??= Object.fromEntries(verbs.map((verb) => [verb.name, verb]));
  const { tasks, order, ...board } = answer;
  for (const task of tasks) store.byId.set(task.id, task);
  if (order) store.byId = new Map(order.map((id) => [id, store.byId.get(id)]));
  store.tasks = [...store.byId.values()];
  store.board = board;
  announce("board");
  if (order || tasks.length) announce("tasks");
});

export const loadAgents = coalesced(async () => {
  const answer = await ask("agents");
  if (!answer) return;
  store.agents = answer;
  announce("agents");
});

export const loadAll = () => Promise.all([loadBoard(), loadAgents()]);

let events = null;
let timer = null;

/** A browser allows a host six connections, so a hidden tab gives up its stream and asks now and then. */
export function connect() {
  events?.close();
  clearTimeout(timer);
  if (store.link === "expired") return;
  if (document.hidden) {
    loadAll();
    timer = setTimeout(connect, HIDDEN_POLL_MS);
    return;
  }
  events = openEvents();
  events.onopen = loadAll;
  events.onmessage = ({ data }) => {
    const { event } = JSON.parse(data);
    if (event === "board") loadBoard();
    else if (event !== "move") loadAgents();
  };
  events.onerror = () => {
    events.close();
    loadBoard();
    timer = setTimeout(connect, RETRY_MS);
  };
}

const haystacks = new WeakMap();
const folded = (text) => text.normalize("NFKC").toLowerCase();

function haystack(task) {
  if (!haystacks.has(task)) {
    haystacks.set(
      task,
      folded([task.id, task.title, ...task.owners, ...task.files, task.reason, task.excerpt].join(" ")),
    );
  }
  return haystacks.get(task);
}

export const isFiltered = () => Boolean(store.filter.text.trim() || store.filter.owner);

export function matching() {
  const { text, owner } = store.filter;
  const words = folded(text).split(/\s+/).filter(Boolean);
  return store.tasks.filter(
    (task) => (!owner || task.owners.includes(owner)) && words.every((word) => haystack(task).includes(word)),
  );
}

export function setFilter(change) {
  Object.assign(store.filter, change);
  announce("filter");
}
