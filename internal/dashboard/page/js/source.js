// Where the page's data comes from: the API beside it, or the report inside it.

import { useEffect, useState } from "preact/hooks";

/** @type {TopicReport | null} */
export const report = JSON.parse(document.getElementById("report")?.textContent ?? "null");

export class ApiError extends Error {
  /** @param {string} message @param {number} status */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** @param {unknown} error @param {number} status */
export const hasStatus = (error, status) => error instanceof ApiError && error.status === status;

/** Keeps the token until the tab is closed. @param {string} token */
export const setToken = (token) => sessionStorage.setItem("token", token);

/** @param {string} method @param {string} path @param {string} partition @param {object} [body] */
export async function call(method, path, partition, body) {
  const token = sessionStorage.getItem("token");
  const response = await fetch(`api/${path}?${new URLSearchParams({ partition })}`, {
    method,
    body: body && JSON.stringify(body),
    headers: token ? { Authorization: `Bearer ${token}` } : {},
  }).catch(() => Promise.reject(new ApiError("The pipeline does not answer.", 0)));
  if (response.ok) return response;
  const failure = await response.json().catch(() => ({ error: `The server answered ${response.status}.` }));
  throw new ApiError(failure.error, response.status);
}

/** @param {string} path @param {string} partition */
const read = async (path, partition) => (await call("GET", path, partition)).json();

/**
 * Reads the partition asked for, or else the first.
 * @param {string} wanted @param {boolean} withEdges
 * @returns {Promise<{partitions: string[], overview: Overview}>}
 */
export async function readOverview(wanted, withEdges) {
  if (report) return { partitions: [report.partition], overview: report };
  const { partitions } = await read("partitions", "");
  const partition = partitions.includes(wanted) ? wanted : (partitions[0] ?? "");
  return { partitions, overview: await read(withEdges ? "graph" : "topics", partition) };
}

/** @param {string} partition @param {string} id @returns {Promise<Detail>} */
export async function readDetail(partition, id) {
  if (!report) return read(`topics/${encodeURIComponent(id)}`, partition);
  const topic = report.topics.find((t) => t.id === id || report.pasts[t.id].aliases.includes(id));
  if (!topic) throw new ApiError("not found", 404);
  return { ...topic, ...report.pasts[topic.id] };
}

const shortestWait = 2000;
// Waiting this many times as long as a reading took bounds the page's share of the pipeline's time.
const patience = 30;
const longestWait = 30_000;

/**
 * Reads when the inputs change and, if repeat is set, again and again while the tab is in view.
 * The last value outlasts an error.
 * @template T
 * @param {() => Promise<T>} load @param {boolean} repeat @param {unknown[]} inputs
 * @returns {{value?: T, error?: Error}}
 */
export function useReading(load, repeat, inputs) {
  const [reading, setReading] = useState({});
  useEffect(() => {
    let [timer, current] = [0, true];
    const again = () => (document.hidden ? (timer = setTimeout(again, shortestWait)) : once());
    async function once() {
      const start = performance.now();
      const outcome = await load().then(
        (value) => ({ value, error: undefined }),
        (error) => ({ error }),
      );
      if (!current) return;
      setReading((last) => ({ ...last, ...outcome }));
      const wait = Math.min(longestWait, Math.max(shortestWait, patience * (performance.now() - start)));
      if (repeat && !report) timer = setTimeout(again, wait);
    }
    once();
    return () => {
      current = false;
      clearTimeout(timer);
    };
  }, [repeat, ...inputs]);
  return reading;
}
