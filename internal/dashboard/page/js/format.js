// Numbers and times as people read them.

const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const day = /** @type {const} */ ({ day: "numeric", month: "short" });
const minute = /** @type {const} */ ({ ...day, hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
const days = new Intl.DateTimeFormat(undefined, { ...day, year: "numeric" });
const minutes = new Intl.DateTimeFormat(undefined, { ...minute, year: "numeric" });

export const count = whole.format;

/** @param {number} n @param {string} noun */
export const counted = (n, noun) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;

/** @param {number} share */
export function percent(share) {
  if (share > 0 && share < 0.001) return "<0.1%";
  return `${(share * 100).toFixed(share > 0 && share < 0.1 ? 1 : 0)}%`;
}

export const moment = minutes.format;

/** A moment without its year, for lists. */
export const shortMoment = new Intl.DateTimeFormat(undefined, minute).format;

/** @param {number} start @param {number} end */
export const span = (start, end) => (end - start > 24 * 3600 * 1000 ? days : minutes).formatRange(start, end);
