import { mountAgents } from "./agents.js";
import { mountBoard } from "./board.js";
import { mountGraph } from "./graph.js";
import { applyTheme, mountHeader, renderAlerts } from "./header.js";
import { mountKeys } from "./keys.js";
import { mountNeeds } from "./needs.js";
import { tickClocks } from "./parts.js";
import { connect, loadAll, on, store } from "./store.js";
import { mountTask } from "./task.js";
import { preferLang } from "./words.js";

applyTheme();
on("link", renderAlerts);
const loaded = new Promise((resolve) => on("board", resolve));
loadAll();
connect();
document.addEventListener("visibilitychange", connect);

await loaded;
preferLang(store.board.lang);
for (const mount of [mountHeader, mountNeeds, mountBoard, mountAgents, mountGraph, mountTask, mountKeys]) mount();
setInterval(tickClocks, 1000);
// The first answer's findings may be in another language than the one just settled on.
loadAll();
