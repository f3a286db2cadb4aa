// How each slice uses a word: its charts, nearest words and sentences.

/** A longer list starts with only some of its slices, and a chart has only some of the groups. */
const [MOST_SLICES_LISTED, FIRST_SLICES_LISTED, MOST_LINES] = [24, 12, 4];

/** The sentence with the word marked. */
function marked(sentence, word) {
  const spelled = word.replace(/[\\^$.+?()[\]{}|/]/g, "\\$&").replaceAll("*", "[\\p{L}\\p{N}]*").replaceAll("'", "['’]").replace(/[ -]/g, "[\\s‐‑-]*");
  const pattern = new RegExp(`(?<![\\p{L}\\p{N}])(${spelled})(?![\\p{L}\\p{N}])`, "iu");
  return sentence.split(pattern).map((part, at) => (at % 2 ? html("mark", {}, part) : part));
}

const perMillion = (use) => (use?.count == null ? null : (1e6 * use.count) / slices[use.slice].tokens);

/** The nearest words may come from only some of the uses. */
function usesNote(use) {
  const seen = use.seen != null && use.seen !== use.count ? `; nearest words from ${count(use.seen)}` : "";
  return use.count ? [`${counted(use.count, "use")}, `, html("span", { class: "rate" }, `${figure(perMillion(use))} per million${seen}`)] : "Not used";
}

function usageRow(use, { word, lacks }) {
  const neighbours = use.neighbours.map((near) => (canOpen(near) ? wordLink(near, chosen.inPair) : named(near)));
  const none = use.count !== 0 && note(lacks.nearest ? "This page has no nearest words here." : "Too few uses for nearest words.");
  return html(
    "div",
    { class: "usage" },
    html("div", {}, html("b", {}, sliceName(use.slice)), use.count != null && note(usesNote(use))),
    html(
      "div",
      {},
      neighbours.length ? html("p", { class: "neighbours" }, joined(neighbours, ", ")) : none,
      use.examples.map((text) => html("blockquote", { dir: "auto" }, marked(text, word))),
    ),
  );
}

/** The slices that the rankings name, and evenly chosen others that have most to show. */
function firstListed(uses, known) {
  const near = uses.filter((use) => use.neighbours.length);
  const full = [near.filter((use) => use.examples.length), near, uses.filter((use) => use.count)].find((some) => some.length > 1) ?? near;
  const step = Math.ceil(full.length / FIRST_SLICES_LISTED);
  const namedSlices = known.rows.flatMap((row) => [row?.a, row?.b]);
  return new Set([...full.filter((_, at) => at % step === 0), full.at(-1), ...uses.filter((use) => namedSlices.includes(nameOf(use.slice)))]);
}

function usageList(uses, known) {
  const holder = html("div");
  const draw = (listed) => fill(holder, listed.map((use) => usageRow(use, known)));
  if (uses.length <= MOST_SLICES_LISTED) return draw(uses);
  const first = firstListed(uses, known);
  const show = (all) => draw(uses.filter((use) => all || first.has(use)));
  return [html("p", {}, checkbox(`Show all ${uses.length} slices`, show)), show(false)];
}

/** Those of the chosen pair, and those that use the word most. */
function linesOfWord(bySlice) {
  const weight = (line) => line.slices.reduce((sum, slice) => sum + (chosen.inPair && chosen.pair.includes(slice) ? Infinity : (bySlice.get(slice)?.count ?? 0)), 0);
  const first = [...run.timelines].sort((a, b) => weight(b) - weight(a) || 0).slice(0, MOST_LINES);
  return run.timelines.filter((line) => first.includes(line));
}

function courseChart({ word, course }, lines, width) {
  const bySlice = new Map(course.map((row) => [row.slice, row]));
  const column = (key) => (slice) => (bySlice.get(slice)?.[key] == null ? null : bySlice.get(slice)[key] / 100);
  const first = lines[0].slices.find((slice) => bySlice.has(slice) && column("from_first")(slice) == null);
  const origin = isOneTimeline ? (first == null ? "the first slice" : nameOf(first)) : "each group's first slice";
  const series = timelineSeries(lines, `From ${origin}`, { values: column("from_first"), low: column("low"), high: column("high") });
  if (isOneTimeline) {
    series.push({ label: "From the slice before", slices: lines[0].slices, values: lines[0].slices.map(column("from_previous")), colour: SECOND, dashed: true });
  }
  const title = `${rankings[course[0].ranking].measures[0].title} of “${word}”`;
  return lineChart({ title, axis: isOneTimeline ? title : `${title}, from ${origin}`, series, width, height: 190, written: fixed });
}

/** Functions that draw a chart at a width. */
function wordCharts(known) {
  const { word, uses, course } = known;
  const bySlice = new Map(uses.map((use) => [use.slice, use]));
  const lines = slices.length > 2 ? linesOfWord(bySlice) : [];
  const frame = { title: `Frequency of “${word}”`, axis: `Uses of “${word}” per million tokens` };
  const series = timelineSeries(lines, "Per million", { values: (slice) => perMillion(bySlice.get(slice)) });
  const rows = uses.map((use) => ({ slice: use.slice, value: perMillion(use) }));
  if (!isOneTimeline) rows.sort((a, b) => b.value - a.value);
  return [
    lines.length > 0 && course.some((row) => row.from_first != null) && ((width) => courseChart(known, lines, width)),
    uses[0].count != null && ((width) => (lines.length ? lineChart({ ...frame, series, width, height: 190 }) : barChart(rows, { ...frame, width }))),
  ].filter(Boolean);
}

function saveUsage({ word, uses, course }) {
  const steps = new Map(course.map((row) => [row.slice, row]));
  const keys = ["from_previous", "from_first", "low", "high"];
  const row = (use) => ({
    ...Object.fromEntries(keys.map((key) => [key, steps.get(use.slice)?.[key] == null ? null : steps.get(use.slice)[key] / 100])),
    ...{ word, slice: nameOf(use.slice), count: use.count, per_million: perMillion(use) },
    ...{ neighbours: use.neighbours.join(" "), examples: use.examples.join("\n") },
  });
  return saveRows(`Uses of ${word}`, ["word", "slice", "count", "per_million", ...keys, "neighbours", "examples"], () => uses.map(row));
}
