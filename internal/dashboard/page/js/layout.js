// Where the graph's nodes and labels go.

/**
 * Keeps the edges that show the structure without the hairball: within a theme, each node's two
 * strongest (one, in a crowd), and between two themes at most one, which is some node's strongest.
 * @param {Topic[]} topics @param {Edge[]} edges
 */
export function backbone(topics, edges) {
  const themes = new Map(topics.map((t) => [t.id, t.theme]));
  const perNode = topics.length > 100 ? 1 : 2;
  /** @type {Map<string, number>} */
  const seen = new Map();
  const rank = (/** @type {string} */ key) => seen.set(key, (seen.get(key) ?? 0) + 1).get(key) ?? 0;
  const drawable = edges.filter((e) => themes.has(e.from) && themes.has(e.to));
  return d3
    .sort(drawable, (e) => -e.similarity)
    .filter((e) => {
      const [best, ends] = [Math.min(rank(e.from), rank(e.to)), [themes.get(e.from), themes.get(e.to)]];
      return ends[0] === ends[1] ? best <= perNode : best === 1 && rank(ends.sort().join()) === 1;
    });
}

/**
 * Places topics in a box, with area for volume. Each theme is drawn to a region of its own. Topics
 * that were placed before stay there, making room for new ones, until a third of the graph has changed.
 * @param {Topic[]} topics @param {Edge[]} edges @param {number} width @param {number} height @param {Map<string, Spot>} before
 * @returns {Map<string, Spot>}
 */
export function place(topics, edges, width, height, before) {
  const room = (width * height) / Math.max(topics.length, 12);
  const largest = Math.min(
    44,
    Math.sqrt((0.09 * width * height * (d3.max(topics, (t) => t.messages) ?? 0)) / Math.PI / d3.sum(topics, (t) => t.messages)),
  );
  const radius = d3.scaleSqrt([0, d3.max(topics, (t) => t.messages) || 1], [0, largest]);
  const gap = 0.3 * Math.sqrt(room);
  const changed = topics.filter((t) => before.get(t.id)?.placedIn !== (t.theme ?? "")).length / topics.length;
  const afresh = changed > 1 / 3;

  const homes = afresh ? regions(topics, width, height) : centres(before);
  const home = (/** @type {Topic} */ t) => homes.get(t.theme) ?? { x: width / 2, y: height / 2 };
  /** @type {Spot[]} */
  const spots = topics.map((topic, i) => {
    const start = (!afresh && before.get(topic.id)) || {
      x: home(topic).x + gap * Math.cos(2.4 * i),
      y: home(topic).y + gap * Math.sin(2.4 * i),
    };
    const placedIn = afresh ? (topic.theme ?? "") : before.get(topic.id)?.placedIn;
    return { topic, placedIn, x: start.x, y: start.y, r: Math.max(topics.length > 100 ? 3 : 5, radius(topic.messages)) };
  });
  const byId = d3.index(spots, (s) => s.topic.id);
  const links = edges.map((e) => ({
    source: /** @type {Spot} */ (byId.get(e.from)),
    target: /** @type {Spot} */ (byId.get(e.to)),
  }));
  const simulation = d3.forceSimulation(spots).stop();
  const padding = (/** @type {Spot} */ s) => (afresh || !before.has(s.topic.id) ? Math.min(0.85 * gap, 36) : 2);
  simulation.force("collide", d3.forceCollide((/** @type {Spot} */ s) => s.r + padding(s)).strength(0.6));
  if (afresh) {
    simulation
      .force(
        "link",
        d3
          .forceLink(links)
          .distance((l) => l.source.r + l.target.r + 1.6 * gap)
          .strength((l) => (l.source.topic.theme === l.target.topic.theme ? 0.35 : 0.02)),
      )
      .force(
        "apart",
        d3
          .forceManyBody()
          .strength(-room / 110)
          .distanceMax(8 * gap),
      )
      .force("x", d3.forceX((/** @type {Spot} */ s) => home(s.topic).x).strength(0.07))
      .force("y", d3.forceY((/** @type {Spot} */ s) => home(s.topic).y).strength(0.09));
  }
  const ticks = afresh ? 120 : 15;
  simulation.alphaDecay(1 - 0.01 ** (1 / ticks));
  for (let i = 0; i < ticks; i++) {
    simulation.tick();
    for (const s of spots) {
      const side = Math.max(s.r + 8, Math.min(gap, 44));
      s.x = Math.max(side, Math.min(width - side, s.x));
      s.y = Math.max(s.r + 12, Math.min(height - s.r - 24, s.y));
    }
  }
  return byId;
}

/** Divides the box among the themes, and returns the middle of each one's part. @param {Topic[]} topics @param {number} width @param {number} height */
function regions(topics, width, height) {
  /** @typedef {{theme?: string, size: number, children?: Part[]}} Part */
  /** @type {Part} */
  const all = {
    size: 0,
    children: d3.groups(topics, (t) => t.theme).map(([theme, members]) => ({ theme, size: members.length + 1 })),
  };
  const tree = d3
    .hierarchy(all)
    .sum((part) => part.size)
    .sort((a, b) => b.data.size - a.data.size);
  const divide = /** @type {d3.TreemapLayout<Part>} */ (d3.treemap()).size([width, height]).tile(d3.treemapSquarify.ratio(1));
  return new Map(
    divide(tree)
      .leaves()
      .map((part) => [part.data.theme, { x: (part.x0 + part.x1) / 2, y: (part.y0 + part.y1) / 2 }]),
  );
}

/** Returns the middle of each theme as it has been placed. @param {Map<string, Spot>} spots */
function centres(spots) {
  return d3.rollup(
    spots.values(),
    (members) => ({ x: d3.mean(members, (s) => s.x) ?? 0, y: d3.mean(members, (s) => s.y) ?? 0 }),
    (s) => s.topic.theme,
  );
}

const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));

const mostLabels = 60;

/**
 * Labels the spots, largest first, wherever a label fits: under the node, or else over or beside it.
 * A label may cover a much smaller node, or the topics that matter most would go unnamed in a crowd.
 * @param {Spot[]} spots as they are on the screen @param {number} width @param {number} height
 * @returns {Map<string, {text: string, dx: number, dy: number}>} the middle of each label, from that of its node
 */
export function label(spots, width, height) {
  const line = 15;
  ruler.font = `12px ${getComputedStyle(document.body).fontFamily}`;
  const visible = spots.filter((s) => s.x > 0 && s.x < width && s.y > 0 && s.y < height);
  const taken = visible.map(({ x, y, r }) => ({ x, y, w: 1.7 * r, h: 1.7 * r, r }));
  const labels = new Map();
  for (const { topic, x, y, r } of visible.slice(0, mostLabels)) {
    const name = [...(topic.named ? topic.name : topic.keywords.slice(0, 2).join(", "))];
    const text = name.length > 26 ? `${name.slice(0, 25).join("")}…` : name.join("");
    const w = ruler.measureText(text).width + 8;
    const boxes = [
      [0, r + 9],
      [0, -r - 9],
      [r + w / 2, 0],
      [-r - w / 2, 0],
    ]
      .map(([dx, dy]) => ({ x: Math.max(w / 2, Math.min(width - w / 2, x + dx)), y: y + dy, w, h: line, r: Infinity }))
      .filter((box) => box.y > line / 2 && box.y < height - line / 2);
    /** @param {number} smallest the radius of the nodes that must not be covered */
    const clearOf = (smallest) =>
      boxes.find(
        (a) =>
          !taken.some((b) => b.r >= smallest && Math.abs(a.x - b.x) < (a.w + b.w) / 2 && Math.abs(a.y - b.y) < (a.h + b.h) / 2),
      );
    const box = clearOf(0) ?? clearOf(r / 2);
    if (!box) continue;
    taken.push(box);
    labels.set(topic.id, { text, dx: box.x - x, dy: box.y - y });
  }
  return labels;
}
