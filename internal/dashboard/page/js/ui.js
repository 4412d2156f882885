// Pieces that several views share.

import htm from "htm";
import { h } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { percent } from "#format";

/** Builds elements from a template. Whatever is put into one is text, never markup. */
export const html = htm.bind(h);

/** @param {Scene} scene @param {{theme?: string}} topic */
export const colourOf = (scene, topic) => scene.themes.get(topic.theme)?.colour ?? "var(--other)";

/** @param {{colour: string}} props */
export const Dot = ({ colour }) => html`<span class="dot" style=${{ background: colour }} />`;

/**
 * The route that a person chose, or else those that the topic's last messages took.
 * @param {{topic: Topic, overview: Overview, most: number}} props
 */
export function Routes({ topic, overview, most }) {
  /** @param {string} route @param {string} kind @param {string} note */
  const chip = (route, kind, note) => html`
    <span class="went"><span class="route clip ${kind}" title=${route}>${route}</span><small class="muted">${note}</small></span>`;
  if (topic.route) return chip(topic.route, "set", "fixed");
  return topic.recent_routes
    ?.slice(0, most)
    .map(({ route, share }) => chip(route, route === overview.fallback_route ? "fallback" : "", percent(share)));
}

/** Less growth than this is what chance gives to small topics. */
export const notableGrowth = 2;

/** @param {{growth: number}} props */
export function Growth({ growth }) {
  const [kind, arrow] = growth >= notableGrowth ? ["up", "▲ "] : growth <= 1 / notableGrowth ? ["down", "▼ "] : ["flat", ""];
  return html`<span class="growth ${kind}">${arrow}${growth.toFixed(growth < 10 ? 1 : 0)}×</span>`;
}

/**
 * One bar for each period, stretched to the size that the style sheet gives it.
 * @param {{values: number[], colour: string, titles?: string[]}} props
 */
export function Bars({ values, colour, titles }) {
  const height = d3.scaleLinear([0, d3.max(values) || 1], [0, 100]);
  const bars = values.map((value, i) => `M${i + 0.1},100v${-Math.max(3, height(value))}h.8V100z`);
  return html`
    <svg class="bars" viewBox="0 0 ${Math.max(values.length, 8)} 100" preserveAspectRatio="none" aria-hidden="true">
      <path d=${bars.filter((_, i) => values[i] === 0).join("")} class="none" />
      <path d=${bars.filter((_, i) => values[i] > 0).join("")} style=${{ fill: colour }} />
      ${titles?.map((title, i) => html`<rect x=${i} width="1" height="100"><title>${title}</title></rect>`)}
    </svg>`;
}

/** @param {{title: string, children: unknown}} props */
export const Card = ({ title, children }) => html`
  <section class="card" aria-label=${title}>
    <header><h2>${title}</h2></header>
    ${children}
  </section>`;

/**
 * Handles a form, by the value of its one field.
 * @param {(value: string) => void} action
 */
export const onSubmit = (action) => (/** @type {SubmitEvent} */ event) => {
  event.preventDefault();
  const [value] = new FormData(/** @type {HTMLFormElement} */ (event.target)).values();
  action(String(value));
};

/**
 * Tells whether the pointer or the keyboard is at work inside an element, which should then hold still.
 * @returns {[boolean, object]} that, and the handlers to give the element
 */
export function useAttention() {
  const [pointer, setPointer] = useState(false);
  const [focus, setFocus] = useState(false);
  const handlers = {
    onPointerEnter: () => setPointer(true),
    onPointerLeave: () => setPointer(false),
    onfocusin: (/** @type {FocusEvent} */ event) => setFocus(/** @type {Element} */ (event.target).matches(":focus-visible")),
    onfocusout: () => setFocus(false),
  };
  return [pointer || focus, handlers];
}

/**
 * Returns value, except that while held it returns the last one that had the same key.
 * @template T
 * @param {T} value @param {boolean} held @param {string} key
 */
export function useHeld(value, held, key) {
  const last = useRef({ value, key });
  if (!held || key !== last.current.key) last.current = { value, key };
  return last.current.value;
}

/** @param {(event: KeyboardEvent) => void} handler */
export function useKeys(handler) {
  useEffect(() => {
    addEventListener("keydown", handler);
    return () => removeEventListener("keydown", handler);
  });
}
