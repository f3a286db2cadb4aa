// The chosen pair of slices, and the words that tell them apart.

function verdictOf(view, a, b) {
  const value = between(view.values, a, b);
  if (value == null) return `${view.title}: these two have too little in common.`;
  const start = [`${view.title} `, html("b", {}, figure(value))];
  const chance = withinChance(view, a, b);
  if (chance == null) return [start, "."];
  const at = (values) => figure(between(values, a, b));
  const reason = view.chance ? at(view.chance) : `95% interval ${at(view.low)} to ${at(view.high)}`;
  return [start, `: ${chance ? "no more" : "more"} than chance (${reason}).`];
}

/** The chosen distance. One that is judged against chance has the other such ones beside it. */
function pairVerdict(a, b) {
  const judged = run.views.filter((view) => withinChance(view, a, b) != null);
  const others = judged.includes(chosen.view) ? judged.filter((view) => view !== chosen.view) : [];
  const disagree = others.some((view) => withinChance(view, a, b) !== withinChance(chosen.view, a, b));
  const verdicts = [chosen.view, ...others].map((view) => html("span", { class: "verdict" }, verdictOf(view, a, b)));
  return [joined(verdicts, " "), disagree && " The two disagree."];
}

function pairTable(ranking, a, b) {
  const rows = ranking.pairs.filter((row) => row.pair === pairIndex(a, b));
  const title = `${ranking.noun === "word" ? "Words" : "Terms"} that differ most`;
  if (!rows.length) return html("p", { class: "note" }, `This page has no ${ranking.noun}s for this pair.`);
  const columns = [
    { title, kind: "name", cell: (row) => wordButton(ranking.rows[row.word].word) },
    { title: ranking.measures[0].title, kind: "number", cell: (row) => fixed(row.value, ranking.measures[0].digits) },
    rows[0].q != null && { title: "q", kind: "number", cell: (row) => qValue(row.q) },
  ];
  const order = "low" in ranking.table && html("p", { class: "note" }, "In order of the low end of each word's 95% interval.");
  // Without a q for this pair, a word's q over all pairs stands in.
  const warning = byChance(ranking, rows.map((row) => (row.q == null ? ranking.rows[row.word] : row)));
  return [warning && html("p", { class: "warnings by-chance" }, warning), table(columns.filter(Boolean), rows), order];
}

/** A second list of words is folded away, and stays as the reader leaves it. */
function pairList(ranking) {
  const list = html("div", { "data-ranking": ranking.key }, pairTable(ranking, ...chosen.pair));
  if (rankings.find((other) => other.noun === ranking.noun) === ranking) return list;
  const fold = html("details", { open: ranking.isOpen ? "" : null }, html("summary", {}, ranking.heading), list);
  fold.ontoggle = () => (ranking.isOpen = fold.open);
  return fold;
}

function startPair() {
  const menus = [find("#pair-a"), find("#pair-b")];
  menus.forEach((menu, side) =>
    sliceMenu(menu, (slice) => {
      const pair = [...chosen.pair];
      if (slice === pair[1 - side]) pair.reverse();
      pair[side] = slice;
      choose({ pair });
    }),
  );
  watch(["pair", "view"], () => {
    menus.forEach((menu, side) => (menu.value = chosen.pair[side]));
    fill(find("#verdict"), pairVerdict(...chosen.pair));
    fill(find("#pair-words"), rankings.map(pairList));
  });
}
