// The answers of the HTTP API, which docs/api.md describes. Times are in Unix milliseconds.

interface Topic {
  id: string;
  node: number;
  name: string;
  named: boolean;
  pinned: boolean;
  keywords: string[];
  title?: string;
  theme?: string;
  route?: string;
  recent_routes?: { route: string; share: number }[];
  messages: number;
  growth: number;
  series: number[];
}

interface Period {
  start: number;
  end: number;
  messages: number;
  new: number;
  empty: number;
  fallback: number;
}

interface TopicEvent {
  id: string;
  type: "new_topic" | "spike" | "merge" | "split" | "retire";
  topic: string;
  name: string;
  messages: number;
  time: number;
}

interface Edge {
  from: string;
  to: string;
  similarity: number;
}

interface Overview {
  partition: string;
  messages: number;
  preset: string;
  threshold: number;
  routes: string[];
  fallback_route?: string;
  topics: Topic[];
  themes: { id: string; keywords: string[] }[];
  periods: Period[];
  events: TopicEvent[];
  edges?: Edge[];
}

interface Entry {
  topic: string;
  time: number;
  title: string;
  keywords: { word: string; weight: number }[] | null;
  similarity: number;
  new: boolean;
  reset: boolean;
}

interface Past {
  aliases: string[];
  history: Entry[];
}

interface Detail extends Topic, Past {}

interface Reason {
  word: string;
  share: number;
}

interface Explanation {
  status: "joined" | "empty" | "unmatched";
  topic?: Topic;
  similarity: number;
  topic_words?: Reason[];
  route?: string;
  route_confidence?: number;
  route_words?: Reason[];
}

interface TopicReport extends Overview {
  time: number;
  pasts: Record<string, Past>;
}

// The page's own types.

interface Theme {
  id: string;
  name: string;
  messages: number;
  colour: string;
}

/** What every view is given. */
interface Scene {
  overview: Overview;
  themes: Map<string | undefined, Theme>;
  selected: string;
  select(id: string): void;
}

interface Spot extends d3.SimulationNodeDatum {
  topic: Topic;
  /** Its theme when the whole graph was last laid out, if it was there. */
  placedIn?: string;
  x: number;
  y: number;
  r: number;
}
