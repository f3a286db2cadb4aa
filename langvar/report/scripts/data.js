// The run's data, and what the reader has chosen of it.
"use strict";

const run = JSON.parse(document.getElementById("data").textContent);
const names = run.names;
/** Those names, and after them the slices that the charts do not have. */
const sliceLabels = run.sliceLabels;
const details = new Map(run.details.map((detail) => [detail.word, detail]));

/** Columns of equal length as a list of rows. */
function toRows(columns) {
  const keys = Object.keys(columns);
  return columns[keys[0]].map((_, at) => Object.fromEntries(keys.map((key) => [key, columns[key][at]])));
}

const rankings = run.rankings.map((ranking) => {
  const rows = toRows(ranking.table);
  return { ...ranking, rows, pairs: toRows(ranking.pairs), byWord: new Map(rows.map((row) => [row.word, row])) };
});

/** A pair's place in a list of values. */
function pairIndex(a, b) {
  const [low, high] = a < b ? [a, b] : [b, a];
  return (high * (high - 1)) / 2 + low;
}

function between(values, a, b) {
  return a === b ? null : values[pairIndex(a, b)];
}

function furthestPair() {
  const values = run.views[0].values.map((value) => value ?? -Infinity);
  let best = [0, 1];
  for (let b = 1; b < names.length; b++) {
    for (let a = 0; a < b; a++) {
      if (between(values, a, b) > between(values, ...best)) best = [a, b];
    }
  }
  return best;
}

/** `pair` is the heatmap's row and column, and `origin` the slice that distances are shown from. */
const chosen = { view: run.views[0], pair: furthestPair(), origin: furthestPair()[0] };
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

/** Whether a pair's distance could be chance; null if the measure cannot tell. */
function withinChance(view, a, b) {
  const value = between(view.values, a, b);
  if (value == null || !(view.chance || view.p)) return null;
  return view.chance ? value <= between(view.chance, a, b) : between(view.p, a, b) >= 0.05;
}

/** The noise and the level of chance, for a distance that has them. */
function controlsOf(view) {
  return view.chance ? view : null;
}
