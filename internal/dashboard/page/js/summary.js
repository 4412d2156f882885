// The traffic at a glance.

import { count, counted, percent, span } from "#format";
import { Bars, html } from "#ui";

/** @param {{overview: Overview}} props */
export function Summary({ overview }) {
  const { periods } = overview;
  const covered = d3.sum(periods, (p) => p.messages);
  const times = span(d3.min(periods, (p) => p.start) ?? 0, d3.max(periods, (p) => p.end) ?? 0);
  const themes = overview.themes.length > 0 ? `in ${counted(overview.themes.length, "theme")}` : "";

  /** @param {string} name @param {"new" | "empty" | "fallback"} kind @param {string} colour */
  const share = (name, kind, colour) => html`
    <div class="card tile share" id="share-${kind}" title="Of the last ${counted(covered, "message")}">
      <span class="muted">${name}</span>
      <strong>${percent(d3.sum(periods, (p) => p[kind]) / covered)}</strong>
      <small class="muted">${counted(
        d3.sum(periods, (p) => p[kind]),
        "message",
      )}</small>
      <${Bars} values=${periods.map((p) => p[kind])} colour=${colour}
        titles=${periods.map((p) => `${span(p.start, p.end)}: ${count(p[kind])} of ${count(p.messages)}`)} />
    </div>`;
  return html`
    <section class="summary" aria-label="Traffic">
      <div class="card tile">
        <span class="muted">Messages</span>
        <strong id="messages">${count(overview.messages)}</strong>
        <small class="muted">${covered < overview.messages - 0.5 && `The last ${count(covered)}: `}${times}</small>
      </div>
      <div class="card tile">
        <span class="muted">Topics</span>
        <strong>${count(overview.topics.length)}</strong>
        <small class="muted">${themes}</small>
      </div>
      ${share("Started a topic", "new", "var(--accent)")}
      ${overview.routes.length > 0 && share("Fit no route", "fallback", "var(--warn)")}
      ${share("Had no words", "empty", "var(--muted)")}
    </section>`;
}
