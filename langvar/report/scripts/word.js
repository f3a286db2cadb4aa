// One word's sheet: its standing, its course, and how each slice uses it.

const MOST_SLICES_LISTED = 24;

function wordButton(word) {
  return html("button", { class: details.has(word) ? "word explained" : "word", onclick: () => openWord(word) }, word);
}

function standing(ranking, word) {
  const row = ranking.byWord.get(word);
  if (!row) return null;
  const figures = ranking.measures.map((measure) => `${measure.title.toLowerCase()} ${measured(row, measure)}`);
  if (row.low != null) figures.push(`95% interval ${interval(row)}`);
  if (row.q != null) figures.push(`q ${qValue(row.q)}`);
  const many = names.length > 2;
  return html(
    "p",
    {},
    `By ${ranking.measures[0].title.toLowerCase()}, number ${count(row.rank)} of ${count(ranking.total)} ${ranking.noun}s (${figures.join(", ")}).`,
    many && row.a >= 0 && row.b >= 0 && [" It differs most between ", sliceName(row.a), " and ", sliceName(row.b), "."],
    many && row.changed_at >= 0 && [" It changed most at ", dateRange(row), "."],
  );
}

/** The sentence with the word marked. */
function marked(sentence, word) {
  const spelled = word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replaceAll("'", "['’]");
  const pattern = new RegExp(`(?<![\\p{L}\\p{N}])(${spelled})(?![\\p{L}\\p{N}])`, "iu");
  return sentence.split(pattern).map((part, at) => (at % 2 ? html("mark", {}, part) : part));
}

/** The nearest words may come from only some of the uses. */
function usesNote(uses, seen) {
  return `${count(uses)} use${uses === 1 ? "" : "s"}${seen != null && seen !== uses ? `; nearest words from ${count(seen)}` : ""}`;
}

function usageRows(detail) {
  return names.map((_, slice) => {
    const uses = detail.counts[slice];
    const neighbours = detail.neighbours[slice].map((word) => html("bdi", {}, word));
    const examples = detail.examples[slice].map((text) => html("blockquote", { dir: "auto" }, marked(text, detail.word)));
    return html(
      "div",
      { class: "usage" },
      html("div", {}, html("b", {}, sliceName(slice)), uses != null && html("p", { class: "note" }, usesNote(uses, detail.seen[slice]))),
      html("div", {}, neighbours.length ? html("p", { class: "neighbours" }, joined(neighbours, ", ")) : html("p", { class: "note" }, "Too few uses for nearest words."), examples),
    );
  });
}

/** A long history starts as a dozen of its slices. */
function usageList(detail) {
  const rows = usageRows(detail);
  if (!run.times || rows.length <= MOST_SLICES_LISTED) return rows;
  const step = Math.ceil(rows.length / 12);
  const show = (all) => rows.forEach((row, slice) => (row.hidden = !all && slice % step > 0 && slice < rows.length - 1));
  show(false);
  const box = html("input", { type: "checkbox", onchange: () => show(box.checked) });
  return [html("p", {}, html("label", {}, box, ` Show all ${rows.length} slices`)), rows];
}

/** Each chart is a title, its series, and whether it follows time. */
function wordCharts({ rates, course }) {
  const inTime = run.times && names.length > 2;
  const charts = [];
  if (inTime && course) {
    const previous = { label: "From the one before", values: course.from_previous, colour: ORANGE, dashed: true };
    const label = course.low ? "From the first, with its 95% interval" : "From the first";
    const first = { label, values: course.from_first, low: course.low, high: course.high, colour: BLUE };
    charts.push([`${course.measure} over time`, [first, previous]]);
  }
  if (rates[0] != null) charts.push(["Frequency", [{ label: "Uses per million tokens", values: rates, colour: BLUE }]]);
  const holders = charts.map(([title, series]) => html("div", {}, html("h3", {}, title), html("p", { class: "note legend" }, seriesLegend(series))));
  fill(find("#word .columns"), holders);
  charts.forEach(([title, series], at) => {
    holders[at].append(inTime ? lineChart(title, series, holders[at].clientWidth, 160) : barChart(title, run.order, series));
  });
}

function openWord(word) {
  const detail = details.get(word);
  const description = detail
    ? [
        html("div", { class: "columns" }),
        html("h3", {}, "Nearest words", detail.examples.flat().length > 0 && " and typical sentences", " in each slice"),
        usageList(detail),
      ]
    : html("p", { class: "note" }, `This page explains the ${count(details.size)} words in blue. For any other, run `, html("code", {}, "langvar explain DIR WORD"), ".");
  fill(find("#word-title"), word);
  fill(find("#word-body"), rankings.map((ranking) => standing(ranking, word)), description);
  find("#word").showModal();
  find("#word").scrollTop = 0;
  if (detail) wordCharts(detail);
}

function startWord() {
  const sheet = find("#word");
  sheet.addEventListener("click", (event) => event.target === sheet && sheet.close());
  sheet.onclose = () => document.body.append(Object.assign(find("#tip"), { hidden: true }));
  // A finding that ends in a list of ranked words links to them.
  for (const finding of document.querySelectorAll(".findings li")) {
    const [, start, list] = finding.textContent.match(/^(.*?: )(.*)\.$/s) ?? [];
    const words = list?.split(", ");
    if (words?.every((word) => rankings.some((ranking) => ranking.byWord.has(word)))) {
      const items = words.map((word, at) => html("span", {}, wordButton(word), at < words.length - 1 ? "," : "."));
      fill(finding, start, joined(items, " "));
    }
  }
}
