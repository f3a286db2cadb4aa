// The searchable tables of words and terms.

const FIRST_ROWS = 15;

const folded = (text) => text.normalize("NFC").toLowerCase().replaceAll("’", "'");
const measured = (row, measure) => fixed(row[measure.key], measure.digits);

/** A date, and the range of slices that fit if there are several. */
function dateRange(row) {
  const isRange = row.changed_from >= 0 && row.changed_to > row.changed_from;
  return [sliceName(row.changed_at), isRange && [" (any of ", sliceName(row.changed_from), " to ", sliceName(row.changed_to), ")"]];
}

/** A warning for a list in which nothing passes its q, or else null. */
function byChance(ranking, rows) {
  if (!rows.length || rows.some((row) => row.q == null || row.q <= 0.1)) return null;
  return `None of these ${ranking.noun}s differs by more than chance (q ≤ 0.1), so their order may be noise.`;
}

const interval = (row) => `${fixed(row.low)} to ${fixed(row.high)}`;

function rankingColumns(ranking, shown) {
  const [main, second] = ranking.measures;
  const most = [...shown, ranking.rows.find((row) => row.common)].reduce((highest, row) => Math.max(highest, row[main.key]), 0);
  const gauge = (row) => html("span", { style: { width: `${(100 * Math.max(row[main.key], 0)) / most}%` } });
  const many = names.length > 2;
  return [
    { title: "Rank", kind: "number rank optional", cell: (row) => count(row.rank) },
    { title: ranking.noun === "word" ? "Word" : "Term", kind: "name", cell: (row) => wordButton(row.word) },
    { title: main.title, kind: "number", cell: (row) => measured(row, main) },
    "low" in ranking.table && { title: "95% interval", kind: "number", cell: interval },
    { kind: "gauge optional", cell: gauge },
    second && { title: second.title, kind: "number optional", cell: (row) => measured(row, second) },
    ranking.rows[0].q != null && { title: "q", kind: "number", cell: (row) => qValue(row.q) },
    many && { title: "Pairs", kind: "number optional", cell: (row) => count(row.pairs) },
    many && { title: "Differs most between", kind: "name apart", cell: (row) => [shortName(row.a), " and ", shortName(row.b)] },
    many && "changed_at" in ranking.table && { title: "Changed at", kind: "optional", cell: dateRange },
  ].filter(Boolean);
}

/** An exact match first, then words that start with the query, then those that hold it. */
function searched(rows, query) {
  const closeness = (row) => (folded(row.word) === query) + folded(row.word).startsWith(query);
  return rows.filter((row) => folded(row.word).includes(query)).sort((a, b) => closeness(b) - closeness(a));
}

function startRanking(ranking) {
  const section = find(`#${ranking.key}`);
  const [search, common, more] = ["[type=search]", "[type=checkbox]", ".more"].map((selector) => find(selector, section));
  const orders = [ranking.rows, ranking.stable.map((row) => ranking.rows[row])];
  let [order, limit] = [0, FIRST_ROWS];

  function draw(rowsWanted = FIRST_ROWS) {
    limit = rowsWanted;
    const query = folded(search.value.trim());
    const rows = query ? searched(ranking.rows, query) : orders[order].filter((row) => row.common || !common.checked);
    const shown = rows.slice(0, limit);
    const status = rows.length
      ? `${count(shown.length)} of ${count(rows.length)}. Click a blue ${ranking.noun} to see how each slice uses it.`
      : `Nothing matches. This page has ${count(ranking.rows.length)} of the run's ${count(ranking.total)} ${ranking.noun}s.`;
    fill(find(".rows", section), rows.length > 0 && table(rankingColumns(ranking, shown), shown));
    fill(find("[role=status]", section), status);
    const warning = order === 0 && !query && byChance(ranking, shown);
    fill(find(".by-chance", section), warning).hidden = !warning;
    more.hidden = rows.length <= limit;
    section.querySelectorAll("[data-order]").forEach((note, at) => (note.hidden = at !== order));
  }

  choices(find(".choices", section), ["Most different", "Least different"], (at) => {
    [order, search.value] = [at, ""];
    draw();
  });
  search.oninput = common.onchange = () => draw();
  more.onclick = () => draw(limit * 3);
  draw();
}
