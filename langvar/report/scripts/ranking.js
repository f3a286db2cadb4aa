// The searchable tables of words and terms.

const FIRST_ROWS = 15;

const measured = (row, measure) => fixed(row[measure.key], measure.digits);

/** A date, and the range of slices that fit if there are several. */
function dateRange(row) {
  const isRange = row.changed_from != null && row.changed_to !== row.changed_from;
  return [named(row.changed_at), isRange && [" (any of ", named(row.changed_from), " to ", named(row.changed_to), ")"]];
}

/** A warning for a list in which nothing passes its q, or else null. */
function byChance(ranking, rows) {
  if (!rows.length || rows.some((row) => differs(row))) return null;
  return `None of these ${ranking.noun}s differs by more than chance (${run.counted}), so their order may be noise.`;
}

const hasManyPairs = (ranking) => ranking.rows.some((row) => row.a !== ranking.rows[0].a || row.b !== ranking.rows[0].b);

/** A list of the least different words does not say where or when they differ. */
function rankingColumns(ranking, shown, isStable) {
  const [main, second] = ranking.measures;
  const most = [...shown, ranking.rows[0]].reduce((highest, row) => Math.max(highest, row[main.key]), 0);
  const gauge = (row) => html("span", { style: { "--share": `${(100 * Math.max(row[main.key], 0)) / (most || 1)}%` } });
  const many = hasManyPairs(ranking);
  return [
    { title: "Rank", kind: "number rank optional", cell: (row) => count(row.rank) },
    { title: ranking.noun[0].toUpperCase() + ranking.noun.slice(1), kind: "name", cell: (row) => wordLink(row.word) },
    { title: main.title, kind: "number", cell: (row) => measured(row, main) },
    ranking.rows[0].low != null && { title: "95% interval", kind: "number", cell: (row) => interval(row) },
    { kind: "gauge optional", cell: gauge },
    !isStable && main.key === "shift" && shown.some((row) => storedSenses.get(row.word)?.kind) && { title: "Kind", kind: "optional", cell: (row) => storedSenses.get(row.word)?.kind },
    second && { title: second.title, kind: "number optional", cell: (row) => measured(row, second) },
    ranking.rows[0].q != null && { title: "q", kind: "number", cell: (row) => qValue(row.q) },
    many && { title: "Pairs", kind: "number optional", cell: (row) => count(row.pairs) },
    many && !isStable && { title: "Differs most between", kind: "name apart optional", cell: (row) => [named(row.a), " and ", named(row.b)] },
    many && !isStable && "changed_at" in ranking.table && { title: "Changed at", kind: "optional", cell: dateRange },
  ].filter(Boolean);
}

/** An exact match first, then words that start with the query, then those that hold it. */
function searched(rows, query) {
  const closeness = (row) => (folded(row.word) === query) + folded(row.word).startsWith(query);
  return rows.filter((row) => folded(row.word).includes(query)).sort((a, b) => closeness(b) - closeness(a));
}

function rankingStatus(ranking, shown, rows) {
  const left = ranking.total - ranking.rows.length;
  return [
    rows.length > 0 && `${count(shown.length)} of ${count(rows.length)}.`,
    rows.length > 0 && html("span", { class: "hint" }, ` Click a ${ranking.noun} to see how each slice uses it.`),
    ranking.total === 0 && `No ${ranking.noun} is ranked. That takes ${ranking.needs}.`,
    left > 0 && ` This page has no room for another ${counted(left, ranking.noun)}, which the run's tables have.`,
  ];
}

function startRanking(ranking) {
  const section = find(`#${ranking.key}`);
  const parts = ["[type=search]", ".common input", ".passing input", ".more"];
  const [search, common, passing, more] = parts.map((selector) => find(selector, section));
  const orders = [ranking.rows, ranking.stable.map((row) => ranking.rows[row])];
  let [order, limit] = [0, FIRST_ROWS];

  function draw(rowsWanted = FIRST_ROWS) {
    const [typed, isStable] = [search.value.trim(), order === 1 && !search.value.trim()];
    const isKept = (row) => (row.common || !common.checked) && (isStable || differs(row) || !passing.checked);
    const rows = typed ? searched(ranking.rows, folded(typed)) : orders[order].filter(isKept);
    // The first rows have every word that the findings name.
    limit = Math.max(rowsWanted, typed || isStable ? 0 : rows.slice(0, 100).findIndex((row) => row.word === ranking.named.at(-1)) + 1);
    const shown = rows.slice(0, limit);
    const isMissing = typed && !rows.some((row) => folded(row.word) === folded(typed));
    fill(find(".missing", section), isMissing && ["This list does not have ", wordLink(spelling(typed)), ". Open it to see why, and how it is used."]);
    fill(find(".rows", section), rows.length > 0 && table(rankingColumns(ranking, shown, isStable), shown));
    fill(find("[role=status]", section), rankingStatus(ranking, shown, rows));
    const fields = ["rank", ...Object.keys(ranking.table).filter((field) => field !== "rank" && field !== "common")];
    fill(find(".saving", section), rows.length > 0 && saveRows(ranking.label, fields, () => rows));
    const warning = order === 0 && !typed && byChance(ranking, shown);
    fill(find(".by-chance", section), warning).hidden = !warning;
    more.hidden = rows.length <= limit;
    passing.disabled = order === 1;
    section.querySelectorAll("[data-order]").forEach((text, at) => (text.hidden = at !== order));
    press(order);
  }

  const press = choices(find(".choices", section), ["Most different", "Least different"], (at) => {
    [order, search.value] = [at, ""];
    draw();
  });
  find(".choices", section).hidden = ranking.noun === "phrase";
  search.oninput = common.onchange = passing.onchange = () => draw();
  more.onclick = () => draw(limit * 3);
  draw();
}

/** A finding that ends in a list of ranked words, or starts with one, links to them. */
function linkFindings() {
  for (const finding of document.querySelectorAll(".findings li")) {
    const [, start, list] = finding.textContent.match(/^(.*?: )(.*)\.$/s) ?? [];
    const words = list?.split(", ");
    if (words?.every((word) => sheetOf.has(word))) fill(finding, start, joined(words.map((word) => wordLink(word)), ", "), ".");
    else if (storedSenses.has(start?.slice(0, -2))) fill(finding, wordLink(start.slice(0, -2)), `: ${list}.`);
  }
}
