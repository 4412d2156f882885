// The topics as a ranked table.

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { count, percent } from "#format";
import { Bars, colourOf, Dot, Growth, html, Routes, useAttention, useHeld } from "#ui";

const pageSize = 20;

/** @param {{scene: Scene, topics: Topic[], filter: string}} props */
export function Ranking({ scene, topics, filter }) {
  const [order, setOrder] = useState(/** @type {"messages" | "growth"} */ ("messages"));
  const [limit, setLimit] = useState(pageSize);
  const [attended, attention] = useAttention();
  // Under the pointer the figures change and the rows stay where they are.
  const ranked = useHeld(
    d3.sort(topics, (t) => -t[order]),
    attended,
    `${order} ${filter}`,
  );
  const current = d3.index(topics, (t) => t.id);
  const rows = ranked.flatMap((t) => current.get(t.id) ?? []).slice(0, limit);
  const body = useGlide();
  const routed = scene.overview.routes.length > 0;

  /** @param {typeof order} key @param {string} name @param {string} [title] */
  const sortable = (key, name, title) => html`
    <th class="number ${key}" aria-sort=${order === key ? "descending" : "none"}>
      <button id="by-${key}" class="plain" title=${title} onClick=${() => setOrder(key)}>${name}</button>
    </th>`;
  return html`
    <table class="ranking">
      <thead>
        <tr>
          <th>Topic</th>
          ${sortable("messages", "Messages")}
          <th class="trend">Over time</th>
          ${sortable("growth", "Growth", "Its share of the latest traffic, against its share before")}
          ${routed && html`<th class="goes" title="Where most of its last messages went">Goes to</th>`}
        </tr>
      </thead>
      <tbody ref=${body} onKeyDown=${moveByArrow} ...${attention}>
        ${rows.map((topic) => html`<${Row} key=${topic.id} scene=${scene} topic=${topic} routed=${routed} />`)}
      </tbody>
    </table>
    ${
      topics.length > limit &&
      html`
      <footer><button onClick=${() => setLimit(limit * 3)}>Show more</button><span class="muted">${limit} of ${count(topics.length)}</span></footer>`
    }`;
}

/** @param {{scene: Scene, topic: Topic, routed: boolean}} props */
function Row({ scene, topic, routed }) {
  const colour = colourOf(scene, topic);
  const otherWords = topic.keywords.slice(topic.named ? 0 : 3, 8).join(", ");
  return html`
    <tr data-topic=${topic.id} class=${topic.id === scene.selected ? "selected" : ""} onClick=${() => scene.select(topic.id)}>
      <td>
        <div class="name">
          <${Dot} colour=${colour} />
          <button class="plain clip">${topic.name || "(no words)"}</button>
          ${topic.pinned && html`<span class="tag">pinned</span>`}
          <span class="muted clip words">${otherWords}</span>
        </div>
        ${topic.title && html`<div class="muted clip sample">${topic.title}</div>`}
      </td>
      <td class="number">${count(topic.messages)}<small class="muted">${percent(topic.messages / scene.overview.messages)}</small></td>
      <td class="trend"><${Bars} values=${topic.series} colour=${colour} /></td>
      <td class="number"><${Growth} growth=${topic.growth} /></td>
      ${routed && html`<td class="goes"><${Routes} most=${1} topic=${topic} overview=${scene.overview} /></td>`}
    </tr>`;
}

/** @param {KeyboardEvent} event */
function moveByArrow(event) {
  const row = /** @type {Element} */ (event.target).closest("tr");
  const next = { ArrowDown: row?.nextElementSibling, ArrowUp: row?.previousElementSibling }[event.key];
  if (!next) return;
  event.preventDefault();
  next.querySelector("button")?.focus();
}

/** Returns a ref for a table body whose rows glide to their new places. */
function useGlide() {
  const body = useRef(/** @type {HTMLTableSectionElement | null} */ (null));
  const places = useRef(/** @type {WeakMap<Element, number>} */ (new WeakMap()));
  useLayoutEffect(() => {
    const still = matchMedia("(prefers-reduced-motion)").matches;
    for (const row of body.current?.rows ?? []) {
      const shift = (places.current.get(row) ?? row.offsetTop) - row.offsetTop;
      places.current.set(row, row.offsetTop);
      if (shift && !still) row.animate({ transform: [`translateY(${shift}px)`, "none"] }, { duration: 350, easing: "ease-out" });
    }
  });
  return body;
}
