// The run's data, and what the reader has chosen of it.

const run = JSON.parse(document.getElementById("data").textContent);

/** Columns of equal length as a list of rows. */
function toRows(columns) {
  const keys = Object.keys(columns);
  return columns[keys[0]].map((_, at) => Object.fromEntries(keys.map((key) => [key, columns[key][at]])));
}

/** Slices go by their places here. Those that the heatmap and the map have come first. */
const slices = toRows(run.slices);
const names = run.slices.name.slice(0, run.charted);
const nameOf = (slice) => slices[slice].name;

const packs = document.querySelectorAll("script.pack");
const unpacked = [];

function unpack(number) {
  if (!unpacked[number]) {
    const bytes = Uint8Array.from(atob(packs[number].textContent), (letter) => letter.charCodeAt(0));
    unpacked[number] = new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"))).json();
  }
  return unpacked[number];
}

const lists = await unpack(0);
const rankings = lists.rankings.map((ranking) => {
  const rows = toRows(ranking.table);
  return { ...ranking, rows, byWord: new Map(rows.map((row) => [row.word, row])) };
});

/** A pair's place in a list of values. */
function pairIndex(a, b) {
  const [low, high] = a < b ? [a, b] : [b, a];
  return (high * (high - 1)) / 2 + low;
}

function between(values, a, b) {
  return a === b ? null : (values?.[pairIndex(a, b)] ?? null);
}

/** A pair's distance as `values`, with the figures that judge it. */
function distanceOf(view, a, b) {
  const at = (key) => between(view[key], a, b);
  return { values: at("values"), chance: at("chance"), low: at("low"), high: at("high"), p: at("p") };
}

/** Whether a distance could be chance; null if its measure cannot tell. */
function withinChance(view, { values, chance, p }) {
  if (view.givesNoVerdict || values == null || (chance ?? p) == null) return null;
  return chance != null ? values <= chance : p >= 0.05;
}

const passes = (q) => q == null || q <= 0.1;
/** Where many words differ, q alone would also pass some whose intervals hold zero. */
const differs = (row) => passes(row.q) && (row.low == null || row.low > 0);
const isKey = (row) => passes(row.keyness_q) && row.least_log_ratio !== 0;

/**
 * A panel has a heatmap, a pair's words and a profile, for one of its `views` at a time. `key` names
 * that choice. Where shift leads, the Global Anchor method has the second panel.
 */
const panels = [{ key: "view", prefix: "", isAnchor: false }, { key: "anchorView", prefix: "anchor-", isAnchor: true }]
  .map((panel) => ({ ...panel, views: run.views.filter((view) => view.isAnchor === panel.isAnchor) }))
  .filter((panel) => panel.views.length);
const partOf = (panel, name) => document.getElementById(panel.prefix + name);

/**
 * `pair` is the heatmaps' row and column, and `origin` the slice that distances are shown from.
 * `word` has its sheet open, which starts with the pair if `inPair`.
 */
const START = {
  ...Object.fromEntries(panels.map((panel) => [panel.key, panel.views[0]])),
  ...{ pair: run.firstPair, origin: run.firstPair[0], word: null, inPair: false },
};
const chosen = { ...START };
const watchers = [];

/** Draw now, and again when one of these choices changes. */
function watch(keys, draw) {
  watchers.push([keys, draw]);
  draw();
}

function choose(changes) {
  Object.assign(chosen, changes);
  for (const [keys, draw] of watchers) {
    if (keys.some((key) => key in changes)) draw();
  }
}
