// What is new: rising topics, themes and events.

import { useState } from "preact/hooks";
import { count, counted, shortMoment } from "#format";
import { Bars, Card, colourOf, Dot, Growth, html, notableGrowth, useAttention, useHeld } from "#ui";

/** @param {{scene: Scene}} props */
export function Rising({ scene }) {
  const [attended, attention] = useAttention();
  const fastest = d3.sort(
    scene.overview.topics.filter((t) => t.growth >= notableGrowth),
    (t) => -t.growth,
  );
  const topics = useHeld(fastest.slice(0, 3), attended, "");
  return html`
    <${Card} title="Rising now">
      <ul class="list rising" ...${attention}>
        ${topics.map(
          (t) => html`
          <li key=${t.id}>
            <button class="plain" onClick=${() => scene.select(t.id)}>
              <span class="grow clip"><b>${t.name}</b><small class="muted clip">${counted(t.messages, "message")}</small></span>
              <${Bars} values=${t.series} colour=${colourOf(scene, t)} />
              <${Growth} growth=${t.growth} />
            </button>
          </li>`,
        )}
        ${topics.length === 0 && html`<li class="muted">No topic is growing much faster than usual.</li>`}
      </ul>
    <//>`;
}

/** @param {{scene: Scene, chosen: string, choose: (id: string) => void}} props */
export function Themes({ scene, chosen, choose }) {
  const themes = [...scene.themes.values()];
  if (themes.length === 0) return null;
  const item = (/** @type {Theme} */ theme) => html`
    <li key=${theme.id}>
      <button class="plain" aria-pressed=${theme.id === chosen} onClick=${() => choose(theme.id === chosen ? "" : theme.id)}>
        <${Dot} colour=${theme.colour} />
        <span class="grow clip">${theme.name}</span>
        <span class="meter"><span style=${{ width: `${(100 * theme.messages) / themes[0].messages}%`, background: theme.colour }} /></span>
        <span class="number muted">${count(theme.messages)}</span>
      </button>
    </li>`;
  return html`<${Card} title="Themes"><${ShortList} name="themes" items=${themes.map(item)} /><//>`;
}

const eventNames = { new_topic: "New", spike: "Spike", merge: "Merged", split: "Split", retire: "Retired" };

/** @param {{scene: Scene}} props */
export function Events({ scene }) {
  const names = new Map(scene.overview.topics.map((t) => [t.id, t.name]));
  const item = (/** @type {TopicEvent} */ event) => html`
    <li key=${event.id}>
      <button class="plain" disabled=${event.type === "retire"} title=${counted(event.messages, "message")} onClick=${() => scene.select(event.topic)}>
        <span class="event ${event.type}">${eventNames[event.type]}</span>
        <span class="grow clip">${names.get(event.topic) ?? event.name}</span>
        <small class="muted">${shortMoment(event.time)}</small>
      </button>
    </li>`;
  const { events } = scene.overview;
  // Upkeep is frequent, and would push what is news out of the short list.
  const news = events.filter((event) => event.type === "new_topic" || event.type === "spike");
  return html`
    <${Card} title="Recent events">
      ${
        events.length > 0
          ? html`<${ShortList} name="events" items=${events.map(item)} first=${(news.length > 0 ? news : events).map(item)} />`
          : html`<p class="muted">New topics, spikes, merges and splits will show here.</p>`
      }
    <//>`;
}

/** Shows the start of first, and all items on request. @param {{name: string, items: unknown[], first?: unknown[]}} props */
function ShortList({ name, items, first = items }) {
  const few = first.slice(0, 6);
  const [all, setAll] = useState(false);
  const [attended, attention] = useAttention();
  // A click must show its effect at once, held or not.
  const [clicks, setClicks] = useState(0);
  const shown = useHeld(all ? items : few, attended, `${all} ${clicks}`);
  return html`
    <ul class="list ${name}" onClick=${() => setClicks(clicks + 1)} ...${attention}>${shown}</ul>
    ${
      items.length > few.length &&
      html`
      <button class="plain link" aria-expanded=${all} onClick=${() => setAll(!all)}>${all ? "Show fewer" : `Show all ${items.length}`}</button>`
    }`;
}
