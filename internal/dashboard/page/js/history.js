// A node's last messages, as figures 2 and 3 of Hohman and Marchette draw them.

import { useState } from "preact/hooks";
import { counted, moment } from "#format";
import { html } from "#ui";

/** Tells whether a message belongs to the topic, and not to one that had the node before. @param {Detail} detail @param {Entry} entry */
const isOwn = (detail, entry) => entry.topic === detail.id || detail.aliases.includes(entry.topic);

/** @param {Entry} entry */
const titleOf = (entry) => entry.title || "(title not kept)";

/**
 * Figure 2: the messages in order, each with its similarity to the node.
 * @param {{overview: Overview, detail: Detail, history: Entry[]}} props
 */
export function Messages({ overview, detail, history }) {
  if (history.length === 0) return html`<p class="muted">No messages of this topic are kept here.</p>`;
  const length = d3.scaleLinear(
    [0, Math.max(0.5, overview.threshold, ...history.map((entry) => entry.similarity))],
    ["0%", "100%"],
  );
  const adjusted = overview.preset === "default" ? ", which the model adjusts for each message" : "";
  return html`
    <figure class="messages">
      <h3>The last ${counted(history.length, "message")} of its node</h3>
      <figcaption class="muted">Each bar is the similarity on arrival. The line is the threshold of ${+overview.threshold.toFixed(3)}${adjusted}.</figcaption>
      <ol style=${{ "--threshold": length(overview.threshold) }}>
        ${history.map(
          (entry, i) => html`
          <li class=${isOwn(detail, entry) ? "" : "former"}>
            ${entry.new && html`<div class="divider">${isOwn(detail, entry) ? "This topic" : "An earlier topic"} begins${entry.reset && ", resetting the node"}</div>`}
            <span class="number muted">${i + 1}</span>
            <span class="similarity"><span style=${{ width: length(entry.similarity), background: isOwn(detail, entry) && !entry.new ? "var(--accent)" : "var(--other)" }} /></span>
            <span class="number muted">${entry.similarity.toFixed(2)}</span>
            <span class="title" title=${moment(entry.time)}>${titleOf(entry)}</span>
          </li>`,
        )}
      </ol>
    </figure>`;
}

/**
 * Figure 3: the weight of each word that led the node after some message, and of today's top words.
 * @param {{detail: Detail, history: Entry[]}} props
 */
export function WordsOverTime({ detail, history }) {
  const [column, setColumn] = useState(-1);
  const weights = history.map((entry) => new Map(entry.keywords?.map((k) => [k.word, k.weight])));
  const words = [...new Set(weights.flatMap((after, i) => [...after.keys()].slice(0, i === history.length - 1 ? 8 : 3)))];
  if (words.length === 0) return null;
  const strength = d3.scaleLinear([0, d3.max(weights, (after) => d3.max(after.values())) || 1], [8, 100]);

  /** @param {string} word @param {Entry} entry @param {number} i */
  function cell(word, entry, i) {
    const weight = weights[i].get(word);
    const shade =
      weight &&
      `color-mix(in oklab, ${isOwn(detail, entry) ? "var(--accent)" : "var(--muted)"} ${strength(weight)}%, var(--well))`;
    return html`
      <td class=${entry.new && i > 0 ? "reset" : ""} style=${{ background: shade }} title=${weight?.toFixed(2)} aria-label=${weight?.toFixed(2)}
        onPointerEnter=${() => setColumn(i)} />`;
  }
  return html`
    <figure class="heat">
      <h3>Its top words over time</h3>
      <figcaption class="muted clip">
        ${history[column] ? `After ${column + 1}: ${titleOf(history[column])}` : "Each word's weight after each message below."}
      </figcaption>
      <table onPointerLeave=${() => setColumn(-1)} style=${{ maxWidth: `${7 + 2 * history.length}rem` }}>
        <thead><tr><td />${history.map((_, i) => html`<th scope="col">${i + 1}</th>`)}</tr></thead>
        <tbody>
          ${words.map((word) => html`<tr><th scope="row" class="clip">${word}</th>${history.map((entry, i) => cell(word, entry, i))}</tr>`)}
        </tbody>
      </table>
    </figure>`;
}
