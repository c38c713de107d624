// Ordering an evacuation, following it, and giving the all-clear.

import { Refusal, command, request } from "../core/api.js";
import { h } from "../core/dom.js";
import { age, joined, nameOf, someOf } from "../core/format.js";
import { t } from "../core/language.js";
import { mayOperate, raisedAt, state } from "../core/state.js";
import { button, checkbox, input, note, select } from "../parts/controls.js";
import { ask } from "../parts/dialog.js";
import { facts, flag } from "../parts/layout.js";
import { isUnaccounted } from "../parts/people.js";

export const areaChoices = (none) => [
  ["", none],
  ...state.overview.areas.filter(({ name }) => name).map(({ name }) => [name, name]),
];

export function orderEvacuation() {
  const submit = ({ zones = "", ...rest }) =>
    command("evacuate", { ...rest, zones: zones.match(/\d+/g) ?? [] });
  const words = { title: t("Order an evacuation"), label: t("Evacuate now"), done: t("Evacuation ordered") };
  ask({ ...words, kind: "danger", submit }, () => [
    h("p.soft", t("Every tag there will tell its wearer to leave.")),
    select(t("Where"), "area", areaChoices(t("Whole site"))),
    input(t("Only these zones (optional)"), "zones", { placeholder: "3, 4", pattern: "[0-9,， ]*" }),
    input(t("Reason (optional)"), "reason", { maxlength: 2000 }),
  ]);
}

export function evacuationPanel({ id }) {
  const alert = state.alerts.alerts.find((each) => each.id === id);
  if (!alert) return null;
  const concerned = state.overview.workers.filter(({ evacuated }) => evacuated != null);
  const waiting = concerned.filter(isUnaccounted);
  const counted = concerned.length - waiting.length;
  const zones = alert.details.zones.map((zone) => t("Zone {zone}", { zone }));
  return h(
    "section.panel.urgent.stack",
    { key: id, class: waiting.length > 0 && "critical" },
    h(
      "div.row.spread",
      h("h2", joined(t("Evacuation"), joined(alert.area, ...zones) || t("Whole site"))),
      mayOperate() &&
        button(t("End the evacuation…"), () => end(id), { class: !waiting.length && "primary" }),
    ),
    h(
      "p.verdict",
      waiting.length
        ? flag("critical", t("{count} not accounted for", { count: waiting.length }))
        : t("Everyone is accounted for"),
    ),
    h(
      "div.meter",
      counted > 0 && h("span.done", { "--share": counted }),
      waiting.length > 0 && h("span.full", { "--share": waiting.length }),
    ),
    facts([
      [t("Accounted for"), t("{part} of {count}", { part: counted, count: concerned.length })],
      [t("Not received"), waiting.filter(({ received }) => !received).length],
      [t("Running for"), age(raisedAt(alert))],
    ]),
    h("p.soft", { lang: "en" }, alert.message),
  );
}

function end(id) {
  async function submit({ outcome, force }) {
    // The page's own list may be a few seconds old.
    const { length: count } = (await request("muster")).people.filter(isUnaccounted);
    if (count && !force) throw new Refusal(t("{count} not accounted for", { count }));
    await command("close", { alert: id, outcome, force: Boolean(force) });
  }
  ask(
    { title: t("End the evacuation"), label: t("Give the all-clear"), submit, done: t("All clear given") },
    () => {
      const waiting = state.overview.workers.filter(isUnaccounted);
      return [
        waiting.length > 0 && [
          h("p", flag("critical", t("{count} not accounted for", { count: waiting.length }))),
          h("p.soft", someOf(waiting.map(nameOf))),
        ],
        note(t("Outcome"), "outcome", { required: true, maxlength: 1900 }),
        waiting.length > 0 &&
          checkbox(t("End it all the same. This goes on the record."), "force", { required: true }),
      ];
    },
  );
}
