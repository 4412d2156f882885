// The box that says where a typed text would go.

import { useState } from "preact/hooks";
import { percent } from "#format";
import { call } from "#source";
import { Card, html, onSubmit } from "#ui";

/** @param {{scene: Scene}} props */
export function Explain({ scene }) {
  const [answer, setAnswer] = useState(/** @type {Explanation | Error | null} */ (null));
  const ask = onSubmit((text) =>
    call("POST", "explain", scene.overview.partition, { text })
      .then((response) => response.json())
      .then(setAnswer, setAnswer),
  );
  return html`
    <${Card} title="Where would this go?">
      <form class="field" onSubmit=${ask}>
        <input id="explain" name="text" required autocomplete="off" placeholder="Type a message" aria-label="A message to explain" />
        <button>Explain</button>
      </form>
      <div id="explanation" role="status">
        ${answer instanceof Error ? html`<p class="error">${answer.message}</p>` : answer && html`<${Answer} scene=${scene} answer=${answer} />`}
      </div>
    <//>`;
}

/** @param {{scene: Scene, answer: Explanation}} props */
function Answer({ scene, answer }) {
  const { topic } = answer;
  const noTopic =
    answer.status === "empty" ? "None: the text has no usable word." : "None is close, so it would start a new one.";
  const fallback = answer.route === scene.overview.fallback_route;
  return html`
    <dl class="answer">
      <dt>Topic</dt>
      <dd>
        ${
          topic
            ? html`
            <button class="plain link" onClick=${() => scene.select(topic.id)}>${topic.name}</button>
            <small class="muted">similarity ${answer.similarity.toFixed(2)}</small>
            <${Reasons} reasons=${answer.topic_words} />`
            : noTopic
        }
      </dd>
      ${
        answer.route &&
        html`
        <dt>Route</dt>
        <dd>
          <b>${answer.route}</b>
          <small class="muted">${topic?.route ? "set by a person" : fallback ? "no route is likely enough" : `${percent(answer.route_confidence ?? 0)} sure`}</small>
          <${Reasons} reasons=${answer.route_words} />
        </dd>`
      }
    </dl>`;
}

/** @param {{reasons?: Reason[]}} props */
const Reasons = ({ reasons }) =>
  reasons &&
  html`<div class="chips">${reasons
    .filter((r) => r.share >= 0.03)
    .slice(0, 6)
    .map((r) => html`<span>${r.word} <small class="muted">${percent(r.share)}</small></span>`)}</div>`;
