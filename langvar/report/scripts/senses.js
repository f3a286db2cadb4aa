// What a word means in each slice.

const storedSenses = new Map(lists.senses.map((one) => [one.word, one]));
const KINDS = {
  sense: "It changed its sense.",
  name: "It shifts because it is a name in some slices, or the name of different things.",
  topic: "It keeps its sense, so its shift is a change of topic.",
};
/** Not the run's colours, which stand for groups of slices. */
const SENSE_COLOURS = [MAIN, "#b3541e", "#2e7d5b", "#7b4b9e", SECOND, "#a08400"];
const [MOST_SENSE_CHARTS, MOST_SHARE_ROWS, MOST_CHANGES] = [2, 20, 6];

const percent = (share) => (share == null ? "–" : `${Math.round(100 * share)}%`);
const senseName = ({ sense, label }) => `${sense}: ${label.split(", ").slice(0, 2).join(", ")}`;

/** Functions that draw a chart at a width. With groups, each sense has a chart of its own. */
function senseCharts(word, labels, shareOf, lines) {
  const columnsOf = ({ sense }) => {
    const column = (key) => (slice) => (shareOf(slice, sense)?.[key] == null ? null : 100 * shareOf(slice, sense)[key]);
    return { values: column("share"), low: column("low"), high: column("high") };
  };
  const draw = (title, series) => (width) => lineChart({ title, axis: `${title}, in percent of its uses`, series, width, height: 190, written: (value) => `${Math.round(value)}%` });
  if (isOneTimeline) {
    const series = labels.map((one, at) => ({ ...timelineSeries(lines, senseName(one), columnsOf(one))[0], colour: SENSE_COLOURS[at] }));
    return [draw(`Senses of “${word}”`, series)];
  }
  const charted = labels.slice(0, Math.min(labels.length - 1, MOST_SENSE_CHARTS));
  return charted.map((one) => draw(`Sense ${senseName(one)}`, timelineSeries(lines, "", columnsOf(one))));
}

/** For the slices that use the word most. */
function shareTable(labels, shareOf, uses) {
  const used = uses.filter((use) => shareOf(use.slice, labels[0].sense));
  const most = new Set([...used].sort((a, b) => b.count - a.count).slice(0, MOST_SHARE_ROWS));
  const cell = (share) => [percent(share.share), share.low != null && html("span", { class: "note" }, ` (${percent(share.low)} to ${percent(share.high)})`)];
  const columns = labels.map(({ sense }) => ({ title: `Sense ${sense}`, kind: "number", cell: (use) => cell(shareOf(use.slice, sense)) }));
  const rows = table([{ title: "Slice", kind: "name", cell: (use) => sliceName(use.slice) }, ...columns], used.filter((use) => most.has(use)));
  return [html("div", { class: "scroll" }, rows), most.size < used.length && note(`These are the ${most.size} slices that use it most.`)];
}

/** `chartHolder` gives the place for a chart, which is drawn once its width is known. */
function sensesPart({ word, uses, senses = storedSenses.get(word) }, chartHolder) {
  if (!senses) return null;
  const [labels, shares] = [toRows(senses.labels), toRows(senses.shares)];
  const kind = KINDS[storedSenses.get(word)?.kind];
  const heading = html("h3", {}, labels.length > 1 ? "Senses" : "One sense");
  const items = html("ol", { class: "senses" }, labels.map((one) => html("li", {}, html("bdi", {}, one.label || "No word is typical of it"), ` (${counted(one.count, "use")})`)));
  if (labels.length === 1) return html("div", { id: "senses" }, heading, kind && html("p", {}, kind), items);
  const byCell = new Map(shares.map((row) => [`${row.slice} ${row.sense}`, row]));
  const shareOf = (slice, sense) => byCell.get(`${slice} ${sense}`);
  const lines = slices.length > 2 ? linesOfWord(new Map(uses.map((use) => [use.slice, use]))) : [];
  const saved = () => shares.map((row) => ({ ...row, word, slice: nameOf(row.slice), label: labels[row.sense - 1].label }));
  return html(
    "div",
    { id: "senses" },
    heading,
    kind && html("p", {}, kind),
    items,
    lines.length ? senseCharts(word, labels, shareOf, lines).map(chartHolder) : shareTable(labels, shareOf, uses),
    senses.changes.length ? html("ul", {}, senses.changes.slice(0, MOST_CHANGES).map((text) => html("li", {}, `${text}.`))) : note("No sense is gained or lost by more than chance."),
    note(`Intervals are 95%, ${run.counted}. They do not allow for uses that were given the wrong sense.`),
    saveRows(`Senses of ${word}`, ["word", "slice", "sense", "label", "share", "low", "high"], saved),
  );
}
