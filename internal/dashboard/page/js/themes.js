// Themes with their sizes and colours.

import { useMemo, useRef } from "preact/hooks";

const palette = d3.range(12).map((i) => `var(--theme-${i})`);
// The themes ranked this high always have a colour. Lower down, those that have one keep it, so that colours do not flicker.
const sureRanks = 8;

/**
 * Returns the themes, largest first. The small ones are grey.
 * @param {Overview} overview @returns {Scene["themes"]}
 */
export function useThemes(overview) {
  const colours = useRef(/** @type {Map<string, string>} */ (new Map()));
  return useMemo(() => {
    const volumes = d3.rollup(
      overview.topics,
      (topics) => d3.sum(topics, (t) => t.messages),
      (t) => t.theme,
    );
    const ranked = d3.sort(
      overview.themes.filter(({ id }) => volumes.has(id)),
      ({ id }) => -(volumes.get(id) ?? 0),
    );
    const ids = ranked.map(({ id }) => id);
    const holders = ids.filter((id) => colours.current.has(id));
    const leading = [...new Set([...ids.slice(0, sureRanks), ...holders, ...ids])].slice(0, palette.length);
    const given = new Map([...colours.current].filter(([id]) => leading.includes(id)));
    const free = [...d3.difference(palette, given.values())];
    leading.filter((id) => !given.has(id)).forEach((id, i) => given.set(id, free[i]));
    colours.current = given;
    return new Map(
      ranked.map(({ id, keywords }) => [
        id,
        {
          id,
          name: keywords.slice(0, 3).join(", ") || "(no words)",
          messages: volumes.get(id) ?? 0,
          colour: given.get(id) ?? "var(--other)",
        },
      ]),
    );
  }, [overview]);
}
