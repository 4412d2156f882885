// The panel of one topic.

import { useLayoutEffect, useRef } from "preact/hooks";
import { Edits } from "#edits";
import { count, counted, moment, percent, span } from "#format";
import { Messages, WordsOverTime } from "#history";
import { hasStatus, readDetail, report, useReading } from "#source";
import { Bars, Dot, Growth, html, Routes, useAttention, useHeld, useKeys } from "#ui";

/** @param {{scene: Scene, refresh: () => void}} props */
export function TopicPanel({ scene, refresh }) {
  const { overview, selected } = scene;
  // It is read again whenever the overview is.
  const { value, error } = useReading(() => readDetail(overview.partition, selected), false, [overview, selected]);
  const close = () => scene.select("");
  const panel = useRef(/** @type {HTMLElement | null} */ (null));
  function uncoverFocus() {
    const focus = /** @type {Element} */ (document.activeElement);
    if (!panel.current || focus === document.body || panel.current.contains(focus)) return;
    const { left, width } = focus.getBoundingClientRect();
    if (left + width / 2 > panel.current.getBoundingClientRect().left) close();
  }
  useKeys(({ key }) => {
    if (key === "Escape") close();
    if (key === "Tab" || key === "/") setTimeout(uncoverFocus); // once the key has moved it
  });
  useLayoutEffect(() => {
    const opener = /** @type {HTMLElement | null} */ (document.activeElement);
    const element = panel.current;
    element?.focus();
    return () => {
      const focus = document.activeElement;
      if (focus === document.body || element?.contains(focus)) opener?.focus({ preventScroll: true });
    };
  }, [selected]);

  const detail =
    value && (value.id === selected || value.aliases.includes(selected)) && !hasStatus(error, 404) ? value : undefined;
  const absence = hasStatus(error, 404) ? "This topic is gone: it was deleted, or its node went to a newer one." : error?.message;
  return html`
    <section class="panel" role="dialog" aria-label="Topic" tabindex="-1" ref=${panel}>
      <header>
        ${detail && html`<h2 id="topic-name">${detail.name || "(no words)"}</h2>`}
        <span class="grow" />
        <button class="plain close" aria-label="Close" title="Close (Esc)" onClick=${close}>✕</button>
      </header>
      ${
        detail
          ? html`<${Body} key=${detail.id} scene=${scene} detail=${detail} refresh=${refresh} />`
          : html`<p class="nothing">${absence}</p>`
      }
    </section>`;
}

/** @param {{scene: Scene, detail: Detail, refresh: () => void}} props */
function Body({ scene, detail, refresh }) {
  const { overview } = scene;
  const periods = overview.periods.slice(0, detail.series.length);
  const theme = scene.themes.get(detail.theme);
  const [attended, attention] = useAttention();
  const history = useHeld(detail.history, attended, "");
  return html`
    <div class="chips">${detail.keywords.map((word) => html`<span>${word}</span>`)}</div>
    <dl class="facts">
      <div><dt>Messages</dt><dd>${count(detail.messages)} <small class="muted">${percent(detail.messages / overview.messages)}</small></dd></div>
      <div><dt>Growth</dt><dd><${Growth} growth=${detail.growth} /></dd></div>
      ${theme && html`<div><dt>Theme</dt><dd class="name"><${Dot} colour=${theme.colour} />${theme.name}</dd></div>`}
      ${
        (detail.route || detail.recent_routes) &&
        html`
        <div><dt>Goes to</dt><dd class="routes"><${Routes} most=${4} topic=${detail} overview=${overview} /></dd></div>`
      }
    </dl>
    <figure class="volume">
      <${Bars} values=${detail.series} colour="var(--accent)"
        titles=${periods.map((p, i) => `${span(p.start, p.end)}: ${count(detail.series[i])} of ${count(p.messages)}`)} />
      <figcaption class="muted">
        <span>${moment(periods[0]?.start)}</span>
        <span>A bar for every ${counted(periods[0]?.messages ?? 0, "message")}</span>
        <span>${moment(periods.at(-1)?.end)}</span>
      </figcaption>
    </figure>
    ${!report && html`<${Edits} scene=${scene} detail=${detail} refresh=${refresh} />`}
    <div ...${attention}>
      <${WordsOverTime} detail=${detail} history=${history} />
      <${Messages} overview=${overview} detail=${detail} history=${history} />
    </div>
    <p class="muted"><small>Topic <code>${detail.id}</code> on node ${detail.node}${detail.pinned && ", pinned"}</small></p>`;
}
