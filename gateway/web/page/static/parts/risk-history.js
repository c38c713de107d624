// An area's level over time, over the chance of low safety and the bands of the indexes behind it.

import { load, query, reloadAll } from "../core/api.js";
import { h } from "../core/dom.js";
import { NUMERALS, clock, day, joined, percent } from "../core/format.js";
import { t } from "../core/language.js";
import { pick, picked } from "../core/route.js";
import { textSize, widthOf } from "../core/screen.js";
import { frame, timeLabels } from "./chart.js";
import { choices } from "./controls.js";
import { factorLabel, valueOf } from "./factors.js";
import { empty, once, panel } from "./layout.js";
import { LEVEL_TONES, levelName } from "./risk.js";

const DAY = 86_400; // s
const EVERY = 60; // s
const RECORDED_AFTER = 1000; // ms
const MOST_LANES = 5;
const LEVELS = [1, 2, 3, 4, 5];

export function historyPanel({ name, risk }, { indexes }) {
  const days = picked.days ?? (picked.newArea === name ? 1 : 30);
  const offered = [
    [1, t("page.hours", { count: 24 })],
    ...[7, 30, 90, 365].map((days) => [days, t("page.days", { days })]),
  ];
  const path = `risk/history${query({ area: name, days })}`;
  // A change of the area's risk is in the record a moment later.
  const newest = JSON.stringify([name, risk.level, risk.p_low]);
  if (picked.newest?.risk !== newest) picked.newest = { risk: newest, at: performance.now() };
  if (picked.newest.at < performance.now() - RECORDED_AFTER) {
    picked.newest.at = Infinity;
    reloadAll();
  }
  const loaded = load(path, path, EVERY);
  // On a month's scale, an area's first day would be a sliver.
  const { steps, end } = loaded.data ?? {};
  if (days > 1 && !picked.days && steps?.[0]?.start > end - DAY) pick({ newArea: name });
  return panel(
    t("page.level_over_time"),
    choices(t("page.period"), offered, days, (chosen) => pick({ days: chosen, step: null })),
    once(loaded, (history) => [
      history.steps.length ? drawing(history, indexes) : empty(t("page.no_assessments")),
      history.cut_short && h("p.small.soft", t("page.history_cut_short")),
    ]),
  );
}

function drawing({ start, end, steps }, indexes) {
  const rem = textSize();
  const [left, right] = [2.8 * rem, widthOf("history")];
  const x = (time) => left + ((time - start) / (end - start)) * (right - left);
  const span = (from, to) => ({ x: x(from), width: Math.max(x(to) - x(from), 1) });
  const across = (y) => ({ x1: left, x2: right, y1: y, y2: y });
  const [levelsEnd, chanceTop, chanceEnd] = [7 * rem, 9 * rem, 12.5 * rem];
  const yOfLevel = (level) => levelsEnd - level * 1.3 * rem;
  const yOfChance = (chance) => chanceEnd - chance * (chanceEnd - chanceTop);
  const lanes = lanesOf(steps, indexes);
  const yOfLane = (number) => chanceEnd + (1.9 + number * 2.3) * rem;
  const bottom = lanes.length ? yOfLane(lanes.length - 1) + 1.1 * rem : chanceEnd;
  const at = Math.min(picked.step ?? Infinity, steps.length - 1);
  const shown = steps[at];
  const unknown = [
    { start, end: steps[0].start },
    ...runs(steps, ({ level }) => level).filter(({ value }) => !value),
  ];
  const chanceLine = steps.map(({ start, end, p_low }, index) =>
    p_low == null
      ? ""
      : `${steps[index - 1]?.p_low == null ? "M" : "L"}${x(start)} ${yOfChance(p_low)}H${x(end)}`,
  );
  const stepAt = (offset) =>
    Math.max(
      0,
      steps.findLastIndex((step) => x(step.start) <= offset),
    );
  const told = readout(shown, lanes);
  const pointing = {
    onpointermove: ({ clientX, currentTarget }) =>
      pick({ step: stepAt(clientX - currentTarget.getBoundingClientRect().left) }),
    onpointerleave: ({ pointerType }) => pointerType === "mouse" && pick({ step: null }),
    onkeydown({ key }) {
      const move = { ArrowLeft: -1, ArrowRight: 1 }[key];
      if (move) pick({ step: Math.max(0, at + move) });
    },
  };
  const slider = {
    role: "slider",
    tabindex: 0,
    "aria-label": t("page.level_over_time"),
    "aria-valuemin": 0,
    "aria-valuemax": steps.length - 1,
    "aria-valuenow": at,
    "aria-valuetext": told,
  };
  return h(
    "figure.stack.tight",
    { "data-measure": "history" },
    h(
      "svg.drawing.chart.history",
      { ...frame(right, bottom + 1.5 * rem), ...slider, ...pointing },
      h(
        "pattern",
        { id: "hatch", width: 7, height: 7, patternUnits: "userSpaceOnUse", patternTransform: "rotate(45)" },
        h("path", { d: "M1 0v7" }),
      ),
      LEVELS.map((level) => [
        h("line.grid", across(yOfLevel(level))),
        h("text.end", { x: left - 6, y: yOfLevel(level) + 4 }, NUMERALS[level]),
      ]),
      unknown
        .filter((run) => run.end > run.start)
        .map((run) => {
          const box = span(run.start, run.end);
          return [
            h("rect.ungraded", { ...box, y: yOfLevel(5), height: levelsEnd - yOfLevel(5) }),
            box.width > 6 * rem &&
              h("text.middle.over", { x: box.x + box.width / 2, y: yOfLevel(2.5) + 4 }, t("page.not_graded")),
          ];
        }),
      runs(steps, ({ level }) => level)
        .filter(({ value }) => value)
        .map(({ start, end, value }) =>
          h(
            "g.level",
            { class: LEVEL_TONES[value] },
            h("rect", { ...span(start, end), y: yOfLevel(value), height: levelsEnd - yOfLevel(value) }),
            h("rect.edge", { ...span(start, end), y: yOfLevel(value) - 1.5, height: 3 }),
          ),
        ),
      h("text.lane", { x: left, y: chanceTop - 6 }, t("page.chance_of_low_safety")),
      [0, 0.5, 1].map((chance) => [
        h("line.grid", across(yOfChance(chance))),
        h("text.end", { x: left - 6, y: yOfChance(chance) + 4 }, percent(chance)),
      ]),
      h("path.mean", { d: chanceLine.join("") }),
      lanes.map((index, number) => [
        h("text.lane", { x: left, y: yOfLane(number) - 4 }, factorLabel(index)),
        h("text.end", { x: left - 6, y: yOfLane(number) + 0.75 * rem }, index.key),
        h("rect.ungraded", { ...span(start, end), y: yOfLane(number), height: rem }),
        runs(steps, ({ indexes }) => indexes[index.key]?.band)
          .filter(({ value }) => value)
          .map(({ start, end, value }) => {
            const box = span(start, end);
            return h(
              "g.band",
              { class: LEVEL_TONES[value] },
              h("rect", { ...box, y: yOfLane(number), height: rem }),
              box.width > 1.2 * rem &&
                h(
                  "text.middle",
                  { x: box.x + box.width / 2, y: yOfLane(number) + 0.78 * rem },
                  NUMERALS[value],
                ),
            );
          }),
      ]),
      timeLabels(start, end, x, { left, right, bottom }),
      picked.step != null && h("rect.chosen", { ...span(shown.start, shown.end), y: 0, height: bottom }),
    ),
    h("figcaption.small.soft.readout", told),
  );
}

/** The indexes that were worst in the period, of those that left band I. */
function lanesOf(steps, indexes) {
  const worst = ({ key }) => Math.max(...steps.map((step) => step.indexes[key]?.band ?? 0));
  return indexes
    .filter((index) => worst(index) > 1)
    .sort((a, b) => worst(b) - worst(a))
    .slice(0, MOST_LANES);
}

/** Neighbouring steps with the same value become one. */
function runs(steps, read) {
  const found = [];
  for (const step of steps) {
    if (found.length && found.at(-1).value === read(step)) found.at(-1).end = step.end;
    else found.push({ start: step.start, end: step.end, value: read(step) });
  }
  return found;
}

function readout({ start, end, level, p_low, indexes }, lanes) {
  const time = (seconds) => `${day(seconds * 1000)} ${clock(seconds * 1000)}`;
  return joined(
    t("page.worst_between", { from: time(start), to: time(end) }),
    levelName(level),
    p_low != null && t("page.low_safety_chance", { chance: percent(p_low) }),
    ...lanes.map((index) => {
      const { value, band } = indexes[index.key] ?? {};
      return band > 1 && `${index.key} ${valueOf(index, value)} (${NUMERALS[band]})`;
    }),
  );
}
