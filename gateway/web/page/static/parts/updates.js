// Whether a device's settings and code are up to date, and an admin's buttons for new code.

import { command } from "../core/api.js";
import { h } from "../core/dom.js";
import { ago, joined } from "../core/format.js";
import { t, word } from "../core/language.js";
import { state } from "../core/state.js";
import { attempt, button } from "./controls.js";
import { ask } from "./dialog.js";
import { facts, flag, panel } from "./layout.js";

const TONES = { current: null, unknown: "unknown", refused: "warning", rolled_back: "warning" };
const MAY_BE_ASKED = ["outdated", "refused", "rolled_back"];

const toneOf = (stage) => (stage.state in TONES ? TONES[stage.state] : "advisory");
const isOffered = ({ kind, update }) => kind !== "node" && MAY_BE_ASKED.includes(update?.code.state);

function wordsOf({ state: stage, why, percent }) {
  if (stage === "sending") return t("page.update.sending", { percent });
  const named = word("update", stage);
  return why ? t("page.update.because", { state: named, why: word("update_why", why) }) : named;
}

export const isBehind = ({ update }) =>
  Boolean(update) && [update.settings, update.code].some((stage) => stage.state !== "current");

/** Each has a `tone` and a `text`. There is one line if both stand alike. */
export function updateLines({ update }) {
  if (!update) return [];
  const { settings, code } = update;
  if (wordsOf(settings) === wordsOf(code)) return [{ tone: toneOf(code), text: wordsOf(code) }];
  return [
    [t("page.update.settings"), settings],
    [t("page.update.code"), code],
  ].map(([what, stage]) => ({
    tone: toneOf(stage),
    text: t("page.update.line", { what, state: wordsOf(stage) }),
  }));
}

export function updatePanel(device) {
  const { settings, code, reported, asked_by: asker } = device.update;
  return panel(
    t("page.update.heading"),
    h("div.row", updateButtons([device], device.name)),
    facts([
      [t("page.update.settings"), flag(toneOf(settings), wordsOf(settings))],
      [t("page.update.code"), flag(toneOf(code), wordsOf(code))],
      reported && [t("page.update.reported"), ago(reported)],
      asker && [t("page.update.asked_by"), asker],
    ]),
  );
}

/** For that tag or, with none, for all. */
export function updateButtons(devices, tag) {
  if (!state.me.may_update) return [];
  const cancel = () => attempt(() => command("cancel_update", { tag }), t("page.saved"));
  return [
    devices.some(({ update }) => update?.asked_by) &&
      button(tag ? t("page.update.cancel") : t("page.update.cancel_all"), cancel),
    devices.some(isOffered) &&
      button(tag ? t("page.update.ask") : t("page.update.ask_all"), () => askForCode(tag)),
  ];
}

function askForCode(tag) {
  ask(
    {
      title: joined(t("page.update.submit"), tag ?? t("page.update.all_tags")),
      label: t("page.update.submit"),
      submit: () => command("update_code", tag ? { tag } : { all_tags: true }),
      done: t("page.saved"),
    },
    () => h("p.soft", t("page.update.hint")),
  );
}
