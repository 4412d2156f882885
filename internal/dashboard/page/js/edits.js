// A person's changes to a topic.

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { count } from "#format";
import { call } from "#source";
import { html, onSubmit } from "#ui";

/** @param {{scene: Scene, detail: Detail, refresh: () => void}} props */
export function Edits({ scene, detail, refresh }) {
  const { overview } = scene;
  const [open, setOpen] = useState("");
  const [outcome, setOutcome] = useState(/** @type {string | Error} */ (""));
  const root = useRef(/** @type {HTMLElement | null} */ (null));
  useLayoutEffect(
    () => /** @type {HTMLElement | null | undefined} */ (root.current?.querySelector("form :is(input, select, button)"))?.focus(),
    [open],
  );

  /** @param {string} action "" to delete @param {object | undefined} body @param {string} done */
  async function send(action, body, done) {
    try {
      const response = await call(
        action ? "POST" : "DELETE",
        `topics/${detail.id}${action && "/"}${action}`,
        overview.partition,
        body,
      );
      const next = action ? (await response.json()).topic : "";
      document.getElementById(`edit-${open}`)?.focus();
      setOpen("");
      setOutcome(done);
      if (next !== scene.selected) scene.select(next);
      refresh();
    } catch (error) {
      setOutcome(/** @type {Error} */ (error));
    }
  }

  /** @param {string} form @param {string} label */
  function opener(form, label) {
    const toggle = () => {
      setOpen(open === form ? "" : form);
      setOutcome("");
    };
    return html`<button id="edit-${form}" aria-expanded=${open === form} onClick=${toggle}>${label}</button>`;
  }
  const unpin = () => send("unpin", undefined, "Unpinned.");
  const pin = () => send("pin", undefined, "Pinned: it will not be evicted, split or merged away.");

  /** @type {Record<string, () => unknown>} */
  const forms = {
    name: () => html`
      <form key="name" onSubmit=${onSubmit((name) => send("name", { name }, name ? "Named and pinned." : "It goes by its keywords."))}>
        <label for="name">Name it, which also pins it. Leave this empty to use its keywords.</label>
        <div class="field"><input id="name" name="name" autocomplete="off" defaultValue=${detail.named ? detail.name : ""} /><button class="primary">Save</button></div>
      </form>`,
    route: () => html`
      <form key="route" onSubmit=${onSubmit((route) => send("route", { route }, route ? "Routed and pinned." : "The classifier decides."))}>
        <label for="route">Send all its messages to one route, which also pins it.</label>
        <div class="field">
          <select id="route" name="route">
            <option value="">Let the classifier decide</option>
            ${overview.routes.map((route) => html`<option value=${route} defaultSelected=${route === detail.route}>${route}</option>`)}
          </select>
          <button class="primary">Save</button>
        </div>
      </form>`,
    unpin: () => html`
      <form key="unpin" onSubmit=${onSubmit(unpin)}>
        <div class="field"><label class="grow">Unpinning also drops its name and its route.</label><button class="primary">Unpin</button></div>
      </form>`,
    merge: () =>
      html`<${Merge} scene=${scene} detail=${detail} merge=${(/** @type {string} */ id) => send("merge", { with: id }, "Merged.")} />`,
    delete: () => html`
      <form key="delete" onSubmit=${onSubmit(() => send("", undefined, ""))}>
        <div class="field"><label class="grow">This cannot be undone. Later messages may start it anew.</label><button class="danger">Delete topic</button></div>
      </form>`,
  };
  return html`
    <div class="edits" ref=${root}>
      <div class="actions">
        ${opener("name", "Name…")}
        ${overview.routes.length > 0 && opener("route", "Route…")}
        ${
          detail.named || detail.route
            ? opener("unpin", "Unpin…")
            : html`<button id="edit-pin" onClick=${detail.pinned ? unpin : pin}>${detail.pinned ? "Unpin" : "Pin"}</button>`
        }
        ${overview.topics.length > 1 && opener("merge", "Merge…")}
        <span class="grow" />
        ${opener("delete", "Delete…")}
      </div>
      ${forms[open]?.()}
      <p id="outcome" role="status" class=${outcome instanceof Error ? "error" : "muted"}>${outcome instanceof Error ? outcome.message : outcome}</p>
    </div>`;
}

/** @param {{scene: Scene, detail: Detail, merge: (id: string) => void}} props */
function Merge({ scene, detail, merge }) {
  // Listed once, so that the choice cannot change under the person making it.
  const [others] = useState(() => {
    const shared = (/** @type {Topic} */ t) => t.keywords.filter((word) => detail.keywords.includes(word)).length;
    return d3.sort(
      scene.overview.topics.filter((t) => t.id !== detail.id),
      (t) => -shared(t),
    );
  });
  return html`
    <form onSubmit=${onSubmit(merge)}>
      <label for="with">Merging cannot be undone. The pinned topic survives, or else the older.</label>
      <div class="field">
        <select id="with" name="with" required>
          <option value="">Choose a topic, most alike first</option>
          ${others.map((t) => html`<option value=${t.id}>${t.name} (${count(t.messages)})</option>`)}
        </select>
        <button class="danger">Merge</button>
      </div>
    </form>`;
}
