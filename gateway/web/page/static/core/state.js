// What the page knows of the site, and what follows from it.

export const state = {
  me: null,
  site: null,
  overview: null,
  alerts: null, // the open `alerts`, the `unseen` ones, when each was `raised`, and `shelved_until`
  loggedOut: false,
  sessionEnded: false,
  heardAt: performance.now(),
  probedAt: performance.now(), // when the gateway last proved that it can hear the devices
  clockOffset: 0,
};

export const RANK = { advisory: 1, warning: 2, critical: 3 };
const STALE_AFTER = 3500; // ms; the gateway speaks each second
const DEAF_AFTER = 4300; // ms; it probes each second too, and tells of that up to a second later
const BEHIND_AFTER = 8000; // ms; a large site's overview may rest 3 s, and take 3 s to make

/** The gateway's time in ms. A phone's own clock may be wrong. */
export const now = () => Date.now() + state.clockOffset;

/** What `draw` describes with a past moment in place of the present. Nothing else ever sees that moment. */
export function drawnAsOf(past, draw) {
  const { site, overview, alerts, clockOffset } = state;
  Object.assign(state, {
    site: { ...site, zone_length: past.zone_length },
    overview: { evacuations: [], withdrawals: [], ...past },
    alerts: { alerts: past.alerts, raised: past.raised, unseen: [] },
    clockOffset: Date.parse(past.time) - Date.now(),
  });
  try {
    return draw();
  } finally {
    Object.assign(state, { site, overview, alerts, clockOffset });
  }
}

export const isLinkLost = () => performance.now() - state.heardAt > STALE_AFTER;
export const isStale = () => isLinkLost() || performance.now() - state.probedAt > DEAF_AFTER;
/** Alarms still arrive, but places and counts are old. */
export const isBehind = () => now() - Date.parse(state.overview.time) > BEHIND_AFTER;
export const isUnanswered = (alert) =>
  alert.severity !== "advisory" && ["raised", "escalated"].includes(alert.state);
export const isDrill = (alert) => alert.details.drill === true;
export const isEscalated = (alert) => isUnanswered(alert) && alert.state === "escalated";
export const raisedAt = (alert) => state.alerts.raised[alert.id] ?? alert.time;
export const unanswered = () => byUrgency(state.alerts.alerts).filter(isUnanswered);
export const openAlert = (id) => state.alerts.alerts.find((alert) => alert.id === id);
export const isUnconfirmed = (tag) =>
  state.overview.workers.some((worker) => worker.unconfirmed && worker.tag === tag);
export const areaNamed = (name) => state.overview.areas.find((area) => area.name === name);
export const mayOperate = () => state.me.may_operate;

export function worstOf(severities) {
  return severities.reduce((worst, each) => (RANK[each] > (RANK[worst] ?? 0) ? each : worst), null);
}

/** Unanswered alarms first and shelved ones and drills last; then by severity, with people before things; then the oldest. */
export function byUrgency(alerts) {
  const urgency = (alert) =>
    100 * (isUnanswered(alert) - (alert.state === "shelved" || isDrill(alert))) +
    10 * RANK[alert.severity] +
    (alert.category === "emergency");
  return alerts.toSorted((a, b) => urgency(b) - urgency(a) || raisedAt(a).localeCompare(raisedAt(b)));
}
