// Figure 1 of Hohman and Marchette: the topics as a graph.

import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { count, counted } from "#format";
import { backbone, label, place } from "#layout";
import { readDetail, useReading } from "#source";
import { colourOf, html, useAttention, useHeld } from "#ui";

const limits = [30, 60, 150, 500];
const zoomButtonsWidth = 30;

/** @param {{scene: Scene, topics: Topic[], filter: string}} props */
export function Graph({ scene, topics, filter }) {
  const [limit, setLimit] = useState(innerWidth < 700 ? 30 : 60);
  const [size, setSize] = useState({ width: 0, height: 0 });
  const frame = useRef(/** @type {HTMLElement | null} */ (null));
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([{ contentRect }]) => setSize({ width: contentRect.width, height: contentRect.height }));
    observer.observe(/** @type {Element} */ (frame.current));
    return () => observer.disconnect();
  }, []);
  const { edges } = scene.overview;
  return html`
    <div class="graph" ref=${frame}>
      ${
        edges &&
        size.width > 0 &&
        html`
        <${Drawing} key=${[filter, limit, size.width, size.height].join()} scene=${scene} topics=${topics.slice(0, limit)} edges=${edges} ...${size} />`
      }
    </div>
    <footer>
      <span class="muted grow">Size is volume, colour is theme, and a stronger line joins more similar topics.</span>
      ${
        topics.length > limits[0] &&
        html`
        <label class="muted">Show
          <select id="limit" value=${limit} onChange=${(/** @type {{target: HTMLSelectElement}} */ e) => setLimit(+e.target.value)}>
            ${limits
              .filter((n, i) => n === limit || topics.length > (limits[i - 1] ?? 0))
              .map(
                (n) =>
                  html`<option value=${n}>${n < topics.length ? `the ${n} largest of` : "all"} ${count(topics.length)}</option>`,
              )}
          </select>
        </label>`
      }
    </footer>`;
}

/** @param {{scene: Scene, topics: Topic[], edges: Edge[], width: number, height: number}} props */
function Drawing({ scene, topics, edges, width, height }) {
  const [attended, attention] = useAttention();
  const [pointed, setPointed] = useState("");
  const [svg, view, zoomBy] = useZoom(width, height);

  const placed = useRef(/** @type {Map<string, Spot>} */ (new Map()));
  const shown = useHeld({ topics, edges }, attended, "");
  const strongest = useMemo(() => backbone(shown.topics, shown.edges), [shown.edges]);
  placed.current = useMemo(() => place(shown.topics, strongest, width - zoomButtonsWidth, height, placed.current), [strongest]);
  const { spots, labels } = useMemo(() => {
    const moved = [...placed.current.values()].map((s) => ({
      ...s,
      x: view.applyX(s.x),
      y: view.applyY(s.y),
      r: s.r * Math.sqrt(view.k),
    }));
    return { spots: d3.index(moved, (s) => s.topic.id), labels: label(moved, width - zoomButtonsWidth, height) };
  }, [placed.current, view]);

  const focus = spots.get(pointed);
  const own = shown.edges.filter((e) => (e.from === pointed || e.to === pointed) && spots.has(e.from) && spots.has(e.to));
  const near = new Set([pointed, ...own.flatMap((e) => [e.from, e.to])]);
  const shade = d3.scaleLinear([0, d3.max(strongest, (e) => e.similarity) ?? 1], [0.08, 0.8]);
  const tabStop = (focus ?? spots.get(scene.selected))?.topic.id ?? shown.topics[0].id;

  /** @param {Edge} e */
  function line(e) {
    const [a, b] = [spots.get(e.from), spots.get(e.to)];
    return (
      a &&
      b &&
      html`<path key=${e.from + e.to} class="edge" d="M${a.x},${a.y}L${b.x},${b.y}" stroke-opacity=${shade(e.similarity)} />`
    );
  }

  /** @param {Spot} spot */
  function node({ topic, x, y, r }) {
    const name = labels.get(topic.id);
    const [point, leave] = [() => setPointed(topic.id), () => setPointed("")];
    return html`
      <g key=${topic.id} data-topic=${topic.id} role="button" aria-label="${topic.name}, ${counted(topic.messages, "message")}"
        class="node ${focus && !near.has(topic.id) ? "far" : ""} ${topic.id === scene.selected ? "selected" : ""}"
        tabindex=${topic.id === tabStop ? 0 : -1} style=${{ transform: `translate(${x}px, ${y}px)` }}
        onPointerEnter=${point} onFocus=${point} onPointerLeave=${leave} onBlur=${leave} onClick=${() => scene.select(topic.id)}>
        <circle r=${r} style=${{ fill: colourOf(scene, topic) }} />
        ${name && html`<text x=${name.dx} y=${name.dy}>${name.text}</text>`}
      </g>`;
  }

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    const from = spots.get(/** @type {SVGElement} */ (event.target).dataset.topic ?? "");
    const way = { ArrowRight: [1, 0], ArrowLeft: [-1, 0], ArrowDown: [0, 1], ArrowUp: [0, -1] }[event.key];
    if (!from || !(way || event.key === "Enter" || event.key === " ")) return;
    event.preventDefault();
    if (!way) return scene.select(from.topic.id);
    const next = nearest(from, way, spots.values());
    if (!next) return;
    /** @type {SVGElement | null | undefined} */ (svg.current?.querySelector(`[data-topic="${next.topic.id}"]`))?.focus({
      preventScroll: true,
    });
    if (next.x < 0 || next.x > width || next.y < 0 || next.y > height) zoomBy(1, next);
  }

  return html`
    <svg ref=${svg} width=${width} height=${height} class=${attended ? "" : "gliding"} role="group"
      aria-label="Graph of topics. Arrow keys move, and Enter opens." onKeyDown=${onKey} ...${attention}>
      <g class=${focus ? "far" : ""}>${strongest.map(line)}</g>
      <g>${own.map(line)}</g>
      ${[...spots.values()].reverse().map(node)}
    </svg>
    <div class="zoom">
      <button aria-label="Zoom in" onClick=${() => zoomBy(1.6)}>+</button>
      <button aria-label="Zoom out" onClick=${() => zoomBy(1 / 1.6)}>−</button>
    </div>
    ${focus && html`<${Titles} key=${pointed} overview=${scene.overview} spot=${focus} width=${width} height=${height} />`}`;
}

/** Returns the spot that an arrow key leads to. @param {Spot} from @param {number[]} way @param {Iterable<Spot>} spots */
function nearest(from, [dx, dy], spots) {
  const ahead = (/** @type {Spot} */ s) => (s.x - from.x) * dx + (s.y - from.y) * dy;
  const aside = (/** @type {Spot} */ s) => Math.abs((s.x - from.x) * dy - (s.y - from.y) * dx);
  return d3.least(
    [...spots].filter((s) => ahead(s) > 0),
    (s) => ahead(s) + 2 * aside(s),
  );
}

/**
 * Lets an SVG element be dragged, and zoomed by pinching or with Ctrl and the wheel. The wheel alone scrolls the page.
 * @param {number} width @param {number} height
 * @returns {[import("preact").RefObject<SVGSVGElement>, d3.ZoomTransform, (factor: number, centre?: Spot) => void]}
 */
function useZoom(width, height) {
  const svg = useRef(/** @type {SVGSVGElement | null} */ (null));
  const [view, setView] = useState(d3.zoomIdentity);
  const [zoom] = useState(() =>
    /** @type {d3.ZoomBehavior<SVGSVGElement, unknown>} */ (d3.zoom())
      .scaleExtent([1, 8])
      .translateExtent([
        [0, 0],
        [width, height],
      ])
      .filter((event) => (event.type === "wheel" ? event.ctrlKey : event.touches ? event.touches.length > 1 : !event.button))
      .on("zoom", (event) => setView(event.transform)),
  );
  const selection = () => d3.select(/** @type {SVGSVGElement} */ (svg.current));
  useEffect(() => void selection().call(zoom), []);
  return [
    svg,
    view,
    (factor, centre) => {
      if (centre) zoom.translateTo(selection(), view.invertX(centre.x), view.invertY(centre.y));
      zoom.scaleBy(selection(), factor);
    },
  ];
}

/** A node's recent titles, on its side that has more room. @param {{overview: Overview, spot: Spot, width: number, height: number}} props */
function Titles({ overview, spot, width, height }) {
  const { topic } = spot;
  const { value } = useReading(() => readDetail(overview.partition, topic.id), false, []);
  const titles = value?.history.filter((entry) => entry.topic === topic.id && entry.title).map((entry) => entry.title);
  const boxWidth = Math.min(320, width);
  const style = {
    width: `${boxWidth}px`,
    left: `${Math.max(0, Math.min(width - boxWidth, spot.x - boxWidth / 2))}px`,
    ...(spot.y < height / 2 ? { top: `${spot.y + spot.r + 22}px` } : { bottom: `${height - spot.y + spot.r + 10}px` }),
  };
  return html`
    <div class="card titles" role="tooltip" style=${style}>
      <header><b class="clip grow">${topic.name}</b><span class="muted">${counted(topic.messages, "message")}</span></header>
      ${[...new Set(titles?.reverse())].slice(0, 5).map((title) => html`<div class="clip">${title}</div>`)}
    </div>`;
}
