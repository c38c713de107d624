// Requests to the gateway.

import { t } from "./language.js";
import { preferences } from "./preferences.js";
import { redraw } from "./screen.js";
import { state } from "./state.js";

const PATIENCE = 20_000; // ms
const LONG_PATIENCE = 300_000; // ms, for a report or a file, which the gateway takes one at a time
const RETRY_EVERY = 3; // s

/** Its message is meant for the user. */
export class Refusal extends Error {}
class NoAnswer extends Refusal {}

/** The gateway thinks that a command may be a mistake. `confirm` sends that very command again, forced. */
export class Question extends Refusal {
  constructor(message, confirm) {
    super(message);
    this.confirm = confirm;
  }
}

export function query(values) {
  const given = Object.entries(values).filter(([, value]) => value != null && value !== "");
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

export async function request(path, body, method = body ? "POST" : "GET", unwanted = null) {
  const isFile = body instanceof File;
  const tooLate = AbortSignal.timeout(isFile || path.startsWith("report") ? LONG_PATIENCE : PATIENCE);
  let response, text;
  try {
    response = await fetch(`api/${path}`, {
      method,
      body: isFile ? body : JSON.stringify(body),
      headers: {
        "Accept-Language": preferences.language,
        "Content-Type": isFile ? "application/octet-stream" : "application/json",
      },
      signal: unwanted ? AbortSignal.any([tooLate, unwanted]) : tooLate,
    });
    text = await response.text();
  } catch {
    throw new NoAnswer(t("page.no_answer"));
  }
  const answer = response.headers.get("Content-Type")?.includes("json") && text ? JSON.parse(text) : null;
  if (response.ok) return answer;
  if (response.status === 401 && path !== "login") {
    Object.assign(state, { sessionEnded: Boolean(state.me), loggedOut: true, me: null });
    redraw();
  }
  if (answer?.question) throw new Question(answer.detail, () => request(path, { ...body, force: true }));
  throw new Refusal(answer?.detail ?? `${response.status} ${response.statusText}`);
}

const underWay = new Map();

/** Giving the same command again before its answer has come sends nothing more. */
export function command(what, fields) {
  const body = { do: what, ...fields };
  const key = JSON.stringify(body);
  const send = () => request("commands", body).finally(() => underWay.delete(key));
  return underWay.get(key) ?? underWay.set(key, send()).get(key);
}

const loaded = new Map();

/**
 * For a view to call each time it is drawn. Gives `{data, problem}`, and fetches again after `every` seconds.
 * The old data stays until the new has come, so a rescue sheet outlasts the link.
 * A request that is no longer wanted is dropped: a browser has six connections, and a command needs one.
 */
export function load(name, path, every = Infinity) {
  const entry = loaded.get(name) ?? loaded.set(name, {}).get(name);
  entry.isWanted = true;
  if (entry.path !== path || (!entry.isBusy && performance.now() > entry.dueAt)) {
    entry.asking?.abort();
    const asking = new AbortController();
    Object.assign(entry, { path, asking, isBusy: true, dueAt: performance.now() + every * 1000 });
    request(path, undefined, "GET", asking.signal)
      .then(
        (data) => ({ data, problem: null }),
        (refusal) => ({
          data: refusal instanceof NoAnswer ? entry.data : null,
          problem: refusal.message,
          dueAt: performance.now() + RETRY_EVERY * 1000,
        }),
      )
      .then((outcome) => {
        if (entry.asking === asking) Object.assign(entry, outcome, { isBusy: false });
        redraw();
      });
  }
  return entry;
}

export function reloadAll() {
  for (const entry of loaded.values()) entry.dueAt = 0;
}

/** Only charts hold vital signs. */
export function reloadCharts() {
  for (const entry of loaded.values()) if (/^(series|alerts\/[^/]+\/readings)\b/.test(entry.path)) entry.dueAt = 0;
}

/** Forget whatever this drawing does not ask for. */
export function keepLoadedBy(draw) {
  for (const entry of loaded.values()) entry.isWanted = false;
  draw();
  for (const [name, entry] of loaded) if (!entry.isWanted) forget(name);
}

export const forgetAll = () => [...loaded.keys()].forEach(forget);

function forget(name) {
  loaded.get(name).asking.abort();
  loaded.delete(name);
}
