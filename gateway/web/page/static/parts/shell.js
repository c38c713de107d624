// The frame round every view: where to go, whether the page is live, and the alarm that waits for an answer.

import { h } from "../core/dom.js";
import { clock, duration, joined } from "../core/format.js";
import { t, word } from "../core/language.js";
import { href, isWall, route } from "../core/route.js";
import { HUSH_FOR, hush, isHushed, isMuted, play } from "../core/sound.js";
import { isBehind, isEscalated, isLinkLost, isStale, now, openAlert, state, unanswered, worstOf } from "../core/state.js";
import { acknowledgeButton, alertHref, headline, whoAndWhere } from "./alert-list.js";
import { button } from "./controls.js";
import { closeDialog, openDialog } from "./dialog.js";
import { icon, mark } from "./icons.js";
import { isCutOff } from "./people.js";
import { settings } from "./settings.js";

const SESSION_NOTICE = 900; // s before its end

export const brand = () => h("div.brand", icon("overview"), "Tunnelguard");

/** Each place is a view's name and its label. A phone has room for the first three. */
export function shell(places, current, content) {
  const more = () =>
    openDialog(t("page.more"), () => [
      h(
        "nav",
        { onclick: closeDialog },
        places.slice(3).map((place) => link(place, current)),
      ),
      settings(),
      button(t("page.close"), closeDialog),
    ]);
  return h(
    "div.shell",
    { class: [isStale() && "stale", isWall() && "wall"] },
    button(t("page.skip_to_content"), () => document.querySelector("main").focus(), { class: "skip" }),
    h("header.top", statusBar(), banner()),
    h(
      "nav.rail",
      { "aria-label": t("page.views") },
      brand(),
      places.map((place, index) => link(place, current, index > 2 && "minor")),
      h("button.place.more", { onclick: more }, icon("more"), t("page.more")),
      settings(),
    ),
    h("main.stack", { key: route.view, tabindex: -1 }, staleOnPaper(), content),
  );
}

function link([view, label], current, kind) {
  const waiting = view === "alerts" ? [...unanswered(), ...state.alerts.unseen] : [];
  return h(
    "a.place",
    { href: href(view), class: kind, "aria-current": view === current ? "page" : null },
    icon(view),
    label,
    waiting.length > 0 &&
      h("span.count", { class: worstOf(unanswered().map(({ severity }) => severity)) }, waiting.length),
  );
}

function staleness() {
  if (isLinkLost()) {
    const time = clock(now() - (performance.now() - state.heardAt), true);
    return t("page.link_lost", { time });
  }
  if (isStale()) return t("page.gateway_deaf");
  return isBehind() && t("page.gateway_behind", { time: clock(Date.parse(state.overview.time), true) });
}

/** The status bar is not printed. */
const staleOnPaper = () => staleness() && h("p.paper-only", h("b", staleness()));

function statusBar() {
  const stale = staleness();
  const left = (Date.parse(state.me.expires) - now()) / 1000;
  const soundButton = isMuted()
    ? button(
        [icon("muted"), h("span", t("page.sound_is_off"), h("span.wide-only", t("page.click_for_sound")))],
        () => {},
        { class: "slim muted" },
      )
    : button([icon("sound"), h("span.wide-only", t("page.test_sound"))], () => play("warning"), {
        class: "slim quiet",
        "aria-label": t("page.test_sound"),
      });
  return h(
    "div.status",
    { class: stale && "stale unknown" },
    h("b.site", state.site.site),
    h("span.link", { role: "status" }, stale ? mark("unknown") : icon("good"), stale || t("page.live")),
    left < SESSION_NOTICE && h("b.wide-only", t("page.logs_out_in", { time: duration(left) })),
    soundButton,
    isWall() && h("a.button.slim.quiet", { href: href("overview") }, t("page.leave_wall_screen")),
    h("time", { class: stale && "wide-only" }, clock(now(), true)),
  );
}

/** All evacuations and withdrawals as one, with each person counted once. A drill shows only alone. */
export function standingOrder() {
  const { evacuations, withdrawals, remaining } = state.overview;
  const real = [...evacuations, ...withdrawals].filter(({ drill }) => !drill);
  const orders = real.length ? real : evacuations;
  if (!orders.length) return null;
  const isEvacuation = evacuations.some(({ drill }) => !drill);
  const { length: cutOff } = state.overview.workers.filter(isCutOff);
  const alone = isEvacuation ? t("page.evacuation_under_way") : t("page.withdrawal_in_force");
  const alerts = orders.flatMap(({ id }) => openAlert(id) ?? []);
  const places = alerts.map(alerts.length > 1 ? ({ area }) => area ?? t("page.whole_site") : whoAndWhere);
  const name = isEvacuation && withdrawals.length ? t("page.evacuation_and_withdrawal") : alone;
  return {
    isDrill: !real.length,
    name: real.length ? name : t("page.drill.under_way"),
    inside: joined(
      t("page.still_inside", { count: remaining }),
      cutOff > 0 && t("page.cut_off_count", { count: cutOff }),
    ),
    where: [...new Set(places)].join(", "),
  };
}

function banner() {
  const [alarm, ...others] = unanswered();
  const order = standingOrder();
  const what = (link, strong, rest) =>
    h("a.what", { href: link }, h("strong.cut", strong), h("span.cut", rest));
  let tone, content;
  if (alarm) {
    const { length: escalated } = others.filter(isEscalated);
    tone = alarm.severity;
    content = [
      what(
        alertHref(alarm),
        [h("span.spoken", `${word("severity", tone)} `), headline(alarm)],
        [isEscalated(alarm) && h("b.badge", word("step", "escalated")), whoAndWhere(alarm)],
      ),
      order && h("a.wide-only.cut", { href: href("muster") }, joined(order.name, order.inside)),
      others.length > 0 &&
        h(
          "a",
          { href: href("alerts") },
          `+${others.length}`,
          h("span.wide-only", " ", t("page.unanswered_suffix")),
          escalated > 0 && h("b.badge.wide-only", t("page.escalated_count", { count: escalated })),
        ),
      acknowledgeButton(alarm, "slim"),
    ];
  } else if (order) {
    tone = order.isDrill ? "advisory" : "critical";
    content = what(href("muster"), order.name, joined(order.inside, order.where));
  } else {
    const { length: count } = state.alerts.unseen;
    const quiet = count
      ? h("a", { href: href("alerts") }, t("page.unseen_count", { count }))
      : t("page.no_unanswered_alarms");
    content = isStale() ? h("span.wrapped", t("page.no_new_alarms")) : h("span.cut", quiet);
  }
  const hushButton =
    isStale() &&
    !alarm &&
    !isHushed() &&
    button(t("page.hush", { time: duration(HUSH_FOR) }), () => hush(HUSH_FOR), { class: "slim hush" });
  return h(
    "div.banner",
    { class: [tone, unanswered().some(isEscalated) && "escalated"], role: "alert" },
    tone && mark(tone),
    content,
    hushButton,
  );
}
