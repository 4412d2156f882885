// The page: its place in the address bar, its frame, and which views are in it.

import "d3";
import { render } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Explain } from "#explain";
import { counted, moment } from "#format";
import { Graph } from "#graph";
import { Ranking } from "#ranking";
import { Events, Rising, Themes } from "#sidebar";
import { call, hasStatus, readOverview, report, setToken, useReading } from "#source";
import { Summary } from "#summary";
import { useThemes } from "#themes";
import { TopicPanel } from "#topic";
import { Dot, html, onSubmit, useKeys } from "#ui";

/** @typedef {{partition: string, view: string, topic: string}} Place */

/**
 * Keeps what is shown in the fragment of the URL, so that a link or a reload leads back to it.
 * @returns {[Place, (change: Partial<Place>) => void]}
 */
function usePlace() {
  const read = () => ({ partition: "", view: "", topic: "", ...Object.fromEntries(new URLSearchParams(location.hash.slice(1))) });
  const [place, setPlace] = useState(read);
  useEffect(() => addEventListener("hashchange", () => setPlace(read())), []);
  return [
    place,
    (change) => {
      const next = { ...read(), ...change };
      // An empty fragment would scroll to the top.
      location.hash = String(new URLSearchParams(Object.entries(next).filter(([, value]) => value))) || "/";
      setPlace(next);
    },
  ];
}

function App() {
  const [place, go] = usePlace();
  const [paused, setPaused] = useState(false);
  const [changes, setChanges] = useState(0);
  const [failure, setFailure] = useState("");
  const refresh = () => setChanges((n) => n + 1);
  const showsGraph = place.view === "graph";
  const { value, error } = useReading(() => readOverview(place.partition, showsGraph), !paused, [
    place.partition,
    showsGraph,
    changes,
  ]);
  if (hasStatus(error, 401)) return html`<${SignIn} onToken=${refresh} tried=${changes > 0} />`;

  const partition = value?.overview.partition ?? "";
  const trouble = error ? `${error.message}${value ? " This is the last reading." : ""}` : failure;
  const save = () =>
    saveReport(partition).then(
      () => setFailure(""),
      (e) => setFailure(`No report was made. ${e.message}`),
    );
  return html`
    <header class="top">
      <${Brand} />
      ${
        value?.partitions.some(Boolean) &&
        html`
        <label class="partition">Partition
          <select value=${partition} onChange=${(/** @type {{target: HTMLSelectElement}} */ e) => go({ partition: e.target.value, topic: "" })}>
            ${value.partitions.map((key) => html`<option key=${key} value=${key}>${key || "(none)"}</option>`)}
          </select>
        </label>`
      }
      <span class="grow" />
      ${
        report
          ? html`<span class="muted">Report of ${moment(report.time)}</span>`
          : html`
          <button id="pause" title=${paused ? "Resume updates" : "Pause updates"} onClick=${() => setPaused(!paused)}>
            <${Dot} colour=${error ? "var(--alert)" : paused ? "var(--other)" : "var(--good)"} />${error ? "Offline" : paused ? "Paused" : "Live"}
          </button>
          <button id="save" onClick=${save}>Save report</button>`
      }
    </header>
    ${trouble && html`<p class="trouble" role="alert">${trouble}</p>`}
    ${value && html`<${Partition} key=${partition} overview=${value.overview} place=${place} go=${go} refresh=${refresh} />`}`;
}

/** @param {{overview: Overview, place: Place, go: (change: Partial<Place>) => void, refresh: () => void}} props */
function Partition({ overview, place, go, refresh }) {
  /** @type {Scene} */
  const scene = { overview, themes: useThemes(overview), selected: place.topic, select: (topic) => go({ topic }) };
  const [search, setSearch] = useState("");
  const [theme, setTheme] = useState("");
  useKeys((event) => {
    if (event.key !== "/" || /** @type {Element} */ (event.target).matches("input, select")) return;
    event.preventDefault();
    document.getElementById("search")?.focus();
  });
  if (overview.messages === 0) return html`<${Empty} />`;

  const chosen = scene.themes.get(theme);
  const topics = overview.topics.filter((t) => (!chosen || t.theme === theme) && matches(t, search));
  const filter = `${chosen?.id} ${search}`;
  const tab = (/** @type {string} */ view, /** @type {string} */ name) =>
    html`<button id="view-${view || "list"}" aria-pressed=${place.view === view} onClick=${() => go({ view })}>${name}</button>`;
  return html`
    <main>
      <${Summary} overview=${overview} />
      <section class="card topics" aria-label="Topics">
        <header>
          <h2>${overview.preset === "logs" ? "What the logs say" : "What people write about"}</h2>
          ${
            chosen &&
            html`
            <button class="filter" title="Show all themes" onClick=${() => setTheme("")}>
              <${Dot} colour=${chosen.colour} /><span class="clip">${chosen.name}</span> ✕
            </button>`
          }
          <span class="grow" />
          <input id="search" type="search" placeholder="Search by word" aria-label="Search by word" aria-keyshortcuts="/"
            onInput=${(/** @type {{target: HTMLInputElement}} */ e) => setSearch(e.target.value)} />
          <div class="switch" role="group" aria-label="View">${tab("", "List")}${tab("graph", "Graph")}</div>
        </header>
        ${
          topics.length === 0
            ? html`<p class="nothing" role="status">${overview.topics.length ? `No match among ${counted(overview.topics.length, "topic")}.` : "There are no topics."}</p>`
            : html`<${place.view === "graph" ? Graph : Ranking} scene=${scene} topics=${topics} filter=${filter} />`
        }
      </section>
      <aside>
        <${Rising} scene=${scene} />
        ${!report && html`<${Explain} scene=${scene} />`}
        <${Themes} scene=${scene} chosen=${theme} choose=${setTheme} />
        <${Events} scene=${scene} />
      </aside>
    </main>
    ${place.topic && html`<${TopicPanel} scene=${scene} refresh=${refresh} />`}`;
}

/** Tells whether each word of the search is in the topic's name, keywords, last title, route or id. @param {Topic} t @param {string} search */
function matches(t, search) {
  const text = [t.name, ...t.keywords, t.title, t.route ?? t.recent_routes?.[0].route].join(" ").toLowerCase();
  return search
    .toLowerCase()
    .split(/[\s,]+/)
    .every((word) => text.includes(word) || word === t.id);
}

/** @param {string} partition */
async function saveReport(partition) {
  const file = await (await call("GET", "report", partition)).blob();
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: "topics.html" });
  link.click();
  URL.revokeObjectURL(link.href);
}

const Logo = () => html`
  <svg class="logo" viewBox="0 0 24 24" aria-hidden="true">
    <path d="M8 14 18 5M8 14l12 4" /><circle cx="8" cy="14" r="6" /><circle cx="18" cy="5" r="3.5" /><circle cx="20" cy="18" r="2.5" />
  </svg>`;

const Brand = () => html`<h1><${Logo} />benthos-topics</h1>`;

const Empty = () => html`
  <div class="card welcome">
    <${Logo} />
    <h2>No messages yet</h2>
    <p class="muted">${report ? "The model had learned nothing when this report was made." : "Topics will show here as the pipeline learns them."}</p>
  </div>`;

/** @param {{onToken: () => void, tried: boolean}} props */
function SignIn({ onToken, tried }) {
  const submit = onSubmit((token) => {
    setToken(token.trim());
    onToken();
  });
  return html`
    <form class="card welcome" onSubmit=${submit}>
      <${Brand} />
      <label for="token" class="muted">Enter this pipeline's <code>admin.token</code>.</label>
      <div class="field">
        <input id="token" name="token" type="password" autocomplete="current-password" pattern="\\s*[!-~]+\\s*" required autofocus /><button class="primary">Open</button>
      </div>
      ${tried && html`<p class="error" role="alert">That token was not accepted.</p>`}
    </form>`;
}

render(html`<${App} />`, /** @type {HTMLElement} */ (document.getElementById("app")));
