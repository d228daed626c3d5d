// Talking to the server. The token stays in the address: a cookie would go to every port on this host.
import { lang } from "./words.js";

const token = new URLSearchParams(location.search).get("token") ?? "";
const headers = { Authorization: `Bearer ${token}` };

export class Refusal extends Error {
  constructor(status, body) {
    super(body.error);
    Object.assign(this, { status, fix: body.fix, findings: body.findings ?? [] });
  }
}

async function call(path, query, options) {
  const response = await fetch(`/api/${path}?${new URLSearchParams({ ...query, lang })}`, options);
  const body = await response.json();
  if (!response.ok) throw new Refusal(response.status, body);
  return body;
}

export const get = (path, query) => call(path, query, { headers });

export const post = (path, body) =>
  call(
    path,
    {},
    { method: "POST", headers: { ...headers, "Content-Type": "application/json" }, body: JSON.stringify(body) },
  );

export const openEvents = () => new EventSource(`/events?${new URLSearchParams({ token })}`);

/** Calls of the result that come while `job` runs are served by one more run of it. */
export function coalesced(job) {
  let running = null;
  let again = false;
  const run = async () => {
    try {
      do {
        again = false;
        await job();
      } while (again);
    } finally {
      running = null;
    }
  };
  return () => {
    again = true;
    return (running ??= run());
  };
}
