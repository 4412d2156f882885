// Themes with their sizes and colours.

import { useMemo, useRef } from "preact/hooks";

const palette = d3.range(12).map((i) => `var(--theme-${i})`);
// A theme keeps its colour until it falls this far down the ranking, so that colours do not flicker.
const keptRanks = palette.length + 4;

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
    const leading = ranked.slice(0, keptRanks).map(({ id }) => id);
    const given = new Map([...colours.current].filter(([id]) => leading.includes(id)));
    const free = [...d3.difference(palette, given.values())];
    leading
      .filter((id) => !given.has(id))
      .slice(0, free.length)
      .forEach((id, i) => given.set(id, free[i]));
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
