// A point's readings over time, with its forecast and interval, the fit that is picked, and its own limits.

import { h } from "../core/dom.js";
import { day } from "../core/format.js";
import { t } from "../core/language.js";
import { pick, picked } from "../core/route.js";
import { textSize, widthOf } from "../core/screen.js";
import {
  frame,
  gridLines,
  limitLines,
  limitsNear,
  nearest,
  pointing,
  timeLabels,
  valueTicks,
} from "./chart.js";
import { checkbox } from "./controls.js";
import { figureOf, readingOf, unitOf } from "./ground-points.js";
import { labelOf } from "./measures.js";

const DAY = 86_400;
const MOST_DOTS = 120;

const seconds = (time) => Date.parse(time) / 1000;
const timed = (rows) => rows.map((row) => ({ ...row, time: seconds(row.time) }));
const pickedFit = ({ fits }) => fits.find(({ name, values }) => name === picked.fit && values.length);

export function curve(study) {
  const { point } = study;
  const rem = textSize();
  const [left, right, top, bottom] = [2.8 * rem, widthOf("curve"), 1.8 * rem, 19 * rem];
  const [past, ahead] = [timed(study.readings), timed(study.forecast)];
  const last = past.at(-1);
  const fit = timed(pickedFit(study)?.values ?? []);
  const all = [...past, ...ahead];
  const sizes = [...all, ...fit].flatMap(({ value, low = value, high = value }) => [low, high]);
  const [least, most] = [Math.min(...sizes), Math.max(...sizes)];
  const limits = picked.toLimits ? study.limits : limitsNear(study.limits, least, most);
  const base = Math.round(point.datum); // or a high level would be drawn flat
  const drawn = [least, most, ...limits.map(({ level }) => level)].map((value) => value - base);
  const levels = valueTicks(drawn, 8).map((level) => level + base);
  const [start, end] = [all[0].time, Math.max(all.at(-1).time, all[0].time + DAY)];
  const x = (time) => left + ((time - start) / (end - start)) * (right - left - 4);
  const y = (value) => bottom - ((value - levels[0]) / (levels.at(-1) - levels[0])) * (bottom - top);
  const line = (rows, key = "value") =>
    rows.map((row) => `${x(row.time).toFixed(1)} ${y(row[key] ?? row.value).toFixed(1)}`);
  const across = (value) => ({ x1: left, x2: right, y1: y(value), y2: y(value) });
  const upright = (time) => ({ x1: x(time), x2: x(time), y1: top, y2: bottom });
  const times = all.map(({ time }) => time);
  const at = picked.cursor ? nearest(times, picked.cursor) : past.length - 1;
  const stable = seconds(study.stable_day);
  const moving = {
    ...pointing(left, right, start, end),
    onkeydown: ({ key }) => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
      if (step) pick({ cursor: times[at + step] ?? times[at] });
    },
  };
  const summary = t("page.chart_summary", {
    label: labelOf(point.quantity),
    least: figureOf(point, past[0].value),
    most: readingOf(point, last.value),
  });
  return h(
    "figure.stack.tight",
    { "data-measure": "curve" },
    h(
      "figcaption.row.spread",
      checkbox(t("page.ground.scale_to_limits"), null, {
        checked: Boolean(picked.toLimits) && "",
        onchange: ({ target }) => pick({ toLimits: target.checked }),
      }),
      caption(point, all[at]),
    ),
    h(
      "svg.drawing.chart.curve",
      { ...frame(right, bottom + 1.4 * rem), role: "img", "aria-label": summary, tabindex: 0, ...moving },
      h("text.end", { x: left - 6, y: 0.7 * rem }, unitOf(point.quantity)),
      gridLines(levels, across),
      timeLabels(start, end, x, { left, right, bottom }),
      ahead.length > 0 && [
        h("path.range", { d: `M${[line([last, ...ahead], "high"), line(ahead, "low").reverse()]}z` }),
        h("path.forecast", { d: `M${line([last, ...ahead])}` }),
      ],
      fit.length > 0 && h("path.fit", { d: `M${line(fit)}` }),
      limitLines(limits, across),
      stable >= start &&
        stable <= end &&
        h(
          "g.moment",
          h("line", upright(stable)),
          h("text.end", { x: x(stable) - 4, y: bottom - 4 }, t("page.ground.stable")),
        ),
      h("path.mean", { d: `M${line(past)}h0.1` }),
      past.length <= MOST_DOTS && h("path.dots", { d: `M${line(past).join("h0.1M")}h0.1` }),
      picked.cursor && h("line.cursor", upright(times[at])),
      h("circle", { cx: x(times[at]), cy: y(all[at].value), r: 4 }),
    ),
  );
}

function caption(point, { time, value, low, high }) {
  return h(
    "span",
    { "aria-live": "polite" },
    h("small.faint", day(time * 1000), " "),
    h("b", readingOf(point, value)),
    low != null &&
      h(
        "small.faint",
        " ",
        t("page.ground.between", { low: figureOf(point, low), high: figureOf(point, high) }),
      ),
  );
}

export const curveKey = (study) =>
  h(
    "div.row.key.ground-key",
    h("span.read", t("page.readings")),
    study.forecast.length > 0 && [
      h("span.forecast", t("page.ground.forecast")),
      h("span.interval", t("page.ground.interval")),
    ],
    pickedFit(study) && h("span.fit", t(`fit.${picked.fit}`)),
  );
