// The chosen pair of slices, and the words that tell them apart.

const PAIR_ROWS = 20;
const pairRankings = rankings.filter((ranking) => ranking.pairs);
const pairTitle = () => chosen.pair.map(nameOf).join(" and ");

function verdictOf(view, distance) {
  if (distance.values == null) return `${view.title}: there is none for these two.`;
  const start = [`${view.title} `, html("b", {}, figure(distance.values))];
  const chance = withinChance(distance);
  if (chance == null) return [start, "."];
  const reason = distance.chance != null ? `up to ${figure(distance.chance)}` : `95% interval ${interval(distance, figure)}`;
  return [start, `: ${chance ? "no more" : "more"} than chance (${reason}; ${run.counted}).`];
}

/** The chosen distance. One that is judged against chance has the other such ones beside it. */
function pairVerdict() {
  const distance = (view) => chosenPair()?.distances?.[view.key] ?? distanceOf(view, ...chosen.pair);
  const judged = run.views.filter((view) => withinChance(distance(view)) != null);
  const isAlone = distance(chosen.view).values != null && !judged.includes(chosen.view);
  const views = [...new Set([chosen.view, ...(isAlone ? [] : judged)])];
  const verdicts = views.map((view) => html("span", { class: "verdict" }, verdictOf(view, distance(view))));
  const disagree = !isAlone && new Set(judged.map((view) => withinChance(distance(view)))).size > 1;
  return [joined(verdicts, " "), disagree && " The two disagree."];
}

function pairTable(ranking) {
  const all = wordsOfPair(ranking);
  const rows = all.filter((row) => canOpen(row.word)).slice(0, PAIR_ROWS);
  const [measure] = ranking.measures;
  if (!rows.length) {
    const more = ranking.noun === "word" && !run.isServed && ranking.total > 0;
    return [note(`This page has no ${ranking.noun}s for this pair.`, more && ` To rank them${whereToRun()}`), more && command(ranking.key, chosen.pair.map(nameOf))];
  }
  const columns = [
    { title: ranking.noun === "word" ? "Word" : "Term", kind: "name", cell: (row) => wordLink(row.word, true) },
    { title: measure.title, kind: "number", cell: (row) => fixed(row.value, measure.digits) },
    rows[0].low != null && { title: "95% interval", kind: "number", cell: (row) => interval(row) },
    rows[0].q != null && { title: "q", kind: "number", cell: (row) => qValue(row.q) },
  ];
  const order = rows[0].low != null ? "In order of the low end of the interval." : "In order of a rough lower bound, so that thin evidence does not lead.";
  // Without a q for this pair, a word's q over all pairs stands in.
  const warning = byChance(ranking, rows.map((row) => (row.q == null ? (ranking.byWord.get(row.word) ?? row) : row)));
  const saved = () => all.map((row) => ({ ...row, [measure.key]: row.value }));
  return [
    warning && html("p", { class: "warnings by-chance" }, warning),
    table(columns.filter(Boolean), rows),
    "low" in ranking.table && note(order),
    saveRows(`${ranking.key} of ${pairTitle()}`, ["word", measure.key, "low", "high", "q"], saved),
  ];
}

/** A second list of words is folded away, and stays as the reader leaves it. */
function pairList(ranking) {
  const list = html("div", { "data-ranking": ranking.key }, pairTable(ranking));
  const isFirst = ranking === pairRankings[0];
  const heading = `${ranking.noun === "word" ? "Words" : "Terms"} that differ most${isFirst ? "" : `, by ${ranking.measures[0].name}`}`;
  if (isFirst) return [html("h3", {}, heading), list];
  const fold = html("details", { open: ranking.isOpen ? "" : null }, html("summary", {}, heading), list);
  fold.ontoggle = () => (ranking.isOpen = fold.open);
  return fold;
}

function startPair() {
  const menus = [find("#pair-a"), find("#pair-b")];
  menus.forEach((menu, side) =>
    sliceMenu(menu, pairable, (slice) => {
      const pair = [...chosen.pair];
      if (slice === pair[1 - side]) pair.reverse();
      pair[side] = slice;
      choose({ pair });
    }),
  );
  watch(["pair", "view", "answered"], () => {
    menus.forEach((menu, side) => (menu.value = chosen.pair[side]));
    fill(find("#verdict"), pairVerdict());
    fill(find("#pair-words"), pairRankings.map(pairList));
  });
}
