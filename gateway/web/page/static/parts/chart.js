// One quantity over time: its mean, the range behind each point, and the limits near it.

import { h } from "../core/dom.js";
import { clock, day, moment, number } from "../core/format.js";
import { t, translated, word } from "../core/language.js";
import { pick, picked } from "../core/route.js";
import { textSize, widthOf } from "../core/screen.js";
import { RANK, state } from "../core/state.js";
import { amountOf } from "./measures.js";
import { roundStep } from "./scale.js";

const DAY = 86_400;
const TIME_STEPS = [60, 300, 600, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200, DAY];
const GAP = 4; // usual spacings without a value, after which the line breaks

/** Paper cannot be measured, so there a chart is scaled to fit. */
export const frame = (width, height) => ({ height, viewBox: `0 0 ${width} ${height}` });

/** Times are in Unix seconds. `raised` marks the start of an alert. */
export function chart(key, curve, { start, end, raised }) {
  const rem = textSize();
  const [left, right, top, bottom] = [2.8 * rem, widthOf("chart"), 0.6 * rem, 9 * rem];
  const [least, most] = [Math.min(...curve.min), Math.max(...curve.max)];
  const limits = limitsNear(curve.limits ?? siteLevels(key), least, most);
  const levels = valueTicks([least, most, ...limits.map(({ level }) => level)]);
  const x = (time) => left + (Math.max(0, time - start) / (end - start)) * (right - left);
  const y = (value) => bottom - ((value - levels[0]) / (levels.at(-1) - levels[0])) * (bottom - top);
  const points = (run, column) =>
    run.map((at) => `${x(curve.time[at]).toFixed(1)} ${y(curve[column][at]).toFixed(1)}`);
  const parts = runs(curve);
  const last = curve.time.length - 1;
  const shown = picked.cursor ? nearest(curve.time, picked.cursor) : last;
  const label = translated(`quantity.${key}`, state.site.quantities[key]?.label ?? key);
  const summary = t("page.chart_summary", {
    label,
    least: number(least),
    most: amountOf(key, most),
  });
  const across = (value) => ({ x1: left, x2: right, y1: y(value), y2: y(value) });
  const upright = (time) => ({ x1: x(time), x2: x(time), y1: top, y2: bottom });
  return h(
    "figure.stack.tight",
    { key, "data-measure": "chart" },
    h(
      "figcaption.row.spread",
      h("h3.cut", label),
      h(
        "span",
        h("small.faint", moment(curve.time[shown] * 1000), " "),
        h("b", amountOf(key, curve.mean[shown])),
      ),
    ),
    h(
      "svg.drawing.chart",
      {
        ...frame(right, bottom + 1.4 * rem),
        role: "img",
        "aria-label": summary,
        ...pointing(left, right, start, end),
      },
      gridLines(levels, across),
      timeLabels(start, end, x, { left, right, bottom }),
      h("path.range", {
        d: parts.map((run) => `M${[points(run, "max"), points(run, "min").reverse()]}z`).join(""),
      }),
      h("path.mean", { d: parts.map((run) => `M${points(run, "mean")}h0.1`).join("") }),
      limitLines(limits, across),
      raised &&
        h(
          "g.moment",
          h("line", upright(raised)),
          h("text.end", { x: x(raised) - 4, y: bottom - 4 }, t("page.raised")),
        ),
      picked.cursor && h("line.cursor", upright(curve.time[shown])),
      h("circle", { cx: x(curve.time[shown]), cy: y(curve.mean[shown]), r: 3 }),
    ),
  );
}

/** Keeps the time under the pointer in `picked`. */
export const pointing = (left, right, start, end) => ({
  onpointermove: ({ offsetX }) =>
    pick({ cursor: start + ((offsetX - left) / (right - left)) * (end - start) }),
  onpointerleave: () => pick({ cursor: null }),
});

export const gridLines = (levels, across) =>
  levels.map((level) => {
    const line = across(level);
    const label = Number(level.toPrecision(6));
    return [h("line.grid", line), h("text.end", { x: line.x1 - 6, y: line.y1 + 4 }, label)];
  });

/** `x` gives the place of a time. */
export function timeLabels(start, end, x, { left, right, bottom }) {
  const rem = textSize();
  return timeTicks(start, end, (right - left) / (4.5 * rem))
    .filter(([time]) => x(time) < right - rem)
    .map(([time, text]) => h("text.middle", { x: x(time), y: bottom + 1.2 * rem }, text));
}

/** `across` gives the line at a value. Labels that would lie on each other stand side by side. */
export function limitLines(limits, across) {
  const rem = textSize();
  return limits.map(({ severity, level }, index) => {
    const line = across(level);
    const near = limits
      .slice(0, index)
      .filter((other) => Math.abs(across(other.level).y1 - line.y1) < 2 * rem);
    const x = line.x1 + 4 + (near.length ? index % 3 : 0) * Math.min(6.5 * rem, (line.x2 - line.x1) / 3);
    return h(
      "g.limit",
      { class: severity },
      h("line", line),
      h("text", { x, y: line.y1 + (line.y1 < 2 * rem ? rem : -4) }, `${word("severity", severity)} ${level}`),
    );
  });
}

function siteLevels(key) {
  return (state.site.quantities[key]?.limits ?? [])
    .filter((limit) => !limit.average)
    .flatMap((limit) => Object.keys(RANK).map((severity) => ({ severity, level: limit[severity] })));
}

/** A limit far from the values would flatten the curve. */
export function limitsNear(limits, least, most) {
  const reach = Math.max(most - least, Math.abs(most) * 0.08);
  return limits.filter(({ level }) => level != null && level >= least - reach && level <= most + reach);
}

export function valueTicks(values, mostSteps = 4) {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const step = roundStep(Math.max(most - least, Math.abs(most) / 50, 0.01) / mostSteps);
  const first = Math.floor(least / step);
  const count = Math.max(1, Math.ceil(most / step) - first);
  return Array.from({ length: count + 1 }, (_, index) => (first + index) * step);
}

function timeTicks(start, end, room) {
  const least = (end - start) / Math.max(room, 1);
  const step = TIME_STEPS.find((each) => each >= least) ?? DAY * Math.ceil(least / DAY);
  const offset = new Date(start * 1000).getTimezoneOffset() * 60;
  const ticks = [];
  for (let time = Math.ceil((start - offset) / step) * step + offset; time <= end; time += step) {
    const isMidnight = (time - offset) % DAY === 0;
    ticks.push([time, isMidnight ? day(time * 1000).slice(5) : clock(time * 1000)]);
  }
  return ticks;
}

/** The indexes of each unbroken run. A line across a gap would claim values that nobody measured. */
function runs({ time, step }) {
  const spacings = time.slice(1).map((each, index) => each - time[index]);
  const usual = Math.max(step, spacings.toSorted((a, b) => a - b)[spacings.length >> 1] ?? 0);
  const found = [[0]];
  spacings.forEach((spacing, index) =>
    spacing > GAP * usual ? found.push([index + 1]) : found.at(-1).push(index + 1),
  );
  return found;
}

export function nearest(times, wanted) {
  return times.reduce(
    (best, time, index) => (Math.abs(time - wanted) < Math.abs(times[best] - wanted) ? index : best),
    0,
  );
}
