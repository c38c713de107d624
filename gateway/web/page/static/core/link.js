// The live link. Each connection begins with the whole state, so the page catches up by itself.
//
// A browser opens six connections to a host at most, and a sixth stream would block every command.
// So the tabs of one browser share a stream: all but one give theirs up, and take over if it goes quiet.

import { forgetAll, reloadCharts, request } from "./api.js";
import { redraw } from "./screen.js";
import { state } from "./state.js";

const RETRY_AFTER = 2500; // ms of silence
const LONGEST_WAIT = 10_000; // ms for a connection's first message, on a slow network

const tabs = new BroadcastChannel("stream");
const thisTab = Math.random();
const latest = { me: null, alerts: null, overview: null, heartbeat: null };
let stream = null;
let retryAt = 0;

tabs.onmessage = ({ data: { tab, messages } }) => {
  if (!state.me || (stream && tab > thisTab)) return;
  hangUp();
  for (const name in messages) take(name, messages[name]);
};

/** Call it often. A link that died without a word raises no error, so silence is the only sign. */
export function keepLinked() {
  if (performance.now() < retryAt) return;
  hangUp();
  retryAt = performance.now() + LONGEST_WAIT;
  stream = new EventSource("api/events?overview=true");
  for (const name in latest) {
    stream.addEventListener(name, ({ data }) => {
      take(name, data);
      tabs.postMessage({ tab: thisTab, messages: latest });
    });
  }
  stream.onerror = () => {
    hangUp();
    retryAt = performance.now() + 1000;
    request("me").catch(() => {}); // a stream's error does not tell whether the session has ended
  };
}

export function hangUp() {
  stream?.close();
  stream = null;
}

function take(name, text) {
  if (!text || text === latest[name]) return;
  latest[name] = text;
  const content = JSON.parse(text);
  retryAt = performance.now() + RETRY_AFTER;
  if (name === "heartbeat") {
    state.heardAt = performance.now();
    state.probedAt = content.listening ? state.heardAt - content.deaf_for * 1000 : -Infinity;
    state.clockOffset = Date.parse(content.time) - Date.now();
  } else {
    // What was loaded may be more, or less, than this user may now see.
    if (name === "me" && content.role !== state.me?.role) forgetAll();
    if (name === "alerts" && state.alerts && emergencies(content) !== emergencies(state.alerts)) reloadCharts();
    if (name !== "me" || state.me) state[name] = content;
  }
  redraw();
}

/** Those that open someone's vital signs to an operator, as text to compare. */
function emergencies({ alerts }) {
  const opens = ({ category, severity }) =>
    category === "emergency" || (category === "health" && severity === "critical");
  return String(
    alerts
      .filter(opens)
      .map(({ id, device, devices }) => [id, device, devices])
      .sort(),
  );
}
