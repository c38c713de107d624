// Every tag and sensor, and one of them.

import { command, load } from "../core/api.js";
import { h } from "../core/dom.js";
import { ago, joined, matches, place } from "../core/format.js";
import { t } from "../core/language.js";
import { href, pick, picked } from "../core/route.js";
import { isUnconfirmed, mayOperate } from "../core/state.js";
import { alertsAbout } from "../parts/alert-list.js";
import { button, choices, search } from "../parts/controls.js";
import { deviceStatus, troublesOf, weightOf } from "../parts/device-status.js";
import { ask } from "../parts/dialog.js";
import { placesPanel, testsPanel } from "../parts/heads.js";
import { empty, facts, flag, once, panel, table, title } from "../parts/layout.js";
import { labelOf, measure } from "../parts/measures.js";
import { doubted } from "../parts/people.js";
import { readingsPanel } from "../parts/readings.js";
import { isBehind, updateButtons, updateLines, updatePanel } from "../parts/updates.js";
import { wearings } from "./worker.js";

const loadDevices = () => load("devices", "devices", 3);
const kindOf = ({ kind }) =>
  ({ tag: t("page.tag"), node: t("page.sensor"), vehicle: t("page.vehicle") })[kind];
const wearer = ({ name: tag, person, person_name: name }) =>
  person && h("a", { href: href("worker", { tag }) }, name ?? person);
const lastPlace = (device) => (place(device) ? doubted(place(device), isUnconfirmed(device.name)) : null);

export function devices() {
  const loaded = loadDevices();
  const hasOurs = loaded.data?.some(({ update }) => update);
  const kinds = [
    [undefined, t("page.all")],
    ["node", t("page.sensors")],
    ["tag", t("page.tags")],
    ["vehicle", t("page.vehicles")],
    ["unfit", t("page.fitness.unfit")],
    hasOurs && ["behind", t("page.update.not_current")],
  ].filter(Boolean);
  const columns = [
    [
      t("page.device"),
      (each) => [h("a", { href: href("device", { name: each.name }) }, each.name), h("small", kindOf(each))],
    ],
    [t("page.status"), ({ troubles }) => deviceStatus(troubles), "troubles"],
    [t("page.last_position"), lastPlace, "position"],
    [t("page.wearer"), wearer],
    [
      t("page.battery"),
      ({ values }) => values.battery && measure("battery", { ...values.battery, stale: false }),
    ],
    hasOurs && [
      t("page.update.heading"),
      (each) => updateLines(each).map(({ tone, text }) => h("div", flag(tone, text))),
      "troubles",
    ],
    [t("page.last_heard"), ({ heard }) => ago(heard)],
  ];
  function list(all) {
    const isOfKind = ({ kind }) => (picked.kind ?? kind) === kind;
    const filters = { unfit: ({ unfit }) => unfit.length > 0, behind: isBehind };
    const found = all
      .filter(Object.hasOwn(filters, picked.kind) ? filters[picked.kind] : isOfKind)
      .map((each) => ({ ...each, troubles: troublesOf(each) }))
      .filter(({ name, area, person_name: person, troubles }) =>
        matches(picked.text, name, area, person, ...troubles.map(({ text }) => text)),
      );
    return table(
      found.sort((a, b) => weightOf(b.troubles) - weightOf(a.troubles)),
      ({ name }) => name,
      columns,
    );
  }
  return [
    title(
      t("page.devices"),
      choices(t("page.kind"), kinds, picked.kind, (kind) => pick({ kind })),
      updateButtons(loaded.data ?? []),
    ),
    panel(null, null, search(t("page.fitness.search_hint")), once(loaded, list)),
  ];
}

export function device({ name }) {
  return once(loadDevices(), (all) => {
    const found = all.find((each) => each.name === name);
    return [
      title(name, found && mayOperate() && button(t("page.ask_retire"), () => retire(name))),
      found ? summary(found) : empty(t("page.not_in_service")),
      alertsAbout((alert) => alert.device === name || alert.devices.includes(name)),
      found?.head && testsPanel(found),
      found?.kind === "node" && placesPanel(found),
      found?.update && updatePanel(found),
      readingsPanel([{ device: name }]),
      found?.kind === "tag" && wearings({ tag: name }),
    ];
  });
}

function summary(found) {
  const { area, zone, values } = found;
  const keys = Object.keys(values).filter((key) => key !== "position");
  return panel(
    null,
    null,
    facts([
      [t("page.status"), deviceStatus(troublesOf(found))],
      [t("page.kind"), kindOf(found)],
      [t("page.last_position"), lastPlace(found)],
      zone && [t("page.zone"), h("a", { href: href("zone", { area, zone }) }, zone)],
      found.kind === "tag" && [t("page.wearer"), wearer(found) ?? t("page.unassigned")],
      [t("page.last_heard"), ago(found.heard)],
    ]),
    keys.length > 0 && h("div.air", facts(keys.map((key) => [labelOf(key), measure(key, values[key])]))),
  );
}

function retire(name) {
  const submit = () => command("retire", { device: name });
  ask(
    {
      title: joined(t("page.retire"), name),
      label: t("page.retire"),
      submit,
      done: t("page.saved"),
    },
    () => h("p.soft", t("page.retire_hint")),
  );
}
