// The chosen pair of slices, and the words that tell them apart.

const PAIR_ROWS = 20;
const pairRankings = rankings.filter((ranking) => ranking.pairs);
const pairTitle = () => chosen.pair.map(nameOf).join(" and ");
const chosenDistance = (view) => chosenPair()?.distances?.[view.key] ?? distanceOf(view, ...chosen.pair);

function verdictOf(view) {
  const distance = chosenDistance(view);
  if (distance.values == null) return `${view.title}: there is none for these two${view.isAnchor ? ", since that takes a model of each" : ""}.`;
  const start = [`${view.title} `, html("b", {}, figure(distance.values))];
  const chance = withinChance(view, distance);
  if (chance == null) return [start, view.givesNoVerdict ? ". The models are too small for a verdict." : "."];
  const reason = distance.chance != null ? `up to ${figure(distance.chance)}` : `95% interval ${interval(distance, figure)}`;
  return [start, `: ${chance ? "no more" : "more"} than chance (${reason}; ${run.counted}).`];
}

/** The Global Anchor method's verdict is followed by a note if shift gives the other one. */
function pairVerdict(panel) {
  const [own, leading] = [chosen[panel.key], START.view].map((view) => withinChance(view, chosenDistance(view)));
  const disagrees = panel.isAnchor && own != null && leading != null && own !== leading;
  return [verdictOf(chosen[panel.key]), disagrees && ` Shift finds ${leading ? "no" : "a"} difference.`];
}

/** Among many words, some stand out by chance. Without a q for this pair, that over all pairs stands in. */
function hasOwnEvidence(ranking, row) {
  if (row.q != null) return differs(row);
  const overall = ranking.byWord.get(row.word);
  return row.low > 0 && overall != null && differs(overall);
}

function pairTable(ranking, panel) {
  const [measure, isByChance] = [ranking.measures[0], withinChance(panel.views[0], chosenDistance(panel.views[0]))];
  const all = wordsOfPair(ranking);
  const rows = all.filter((row) => canOpen(row.word) && (!isByChance || hasOwnEvidence(ranking, row))).slice(0, PAIR_ROWS);
  if (!rows.length) {
    if (run.isServed && !chosenPair()) return note("Reading the tokens of these two slices…");
    if (isByChance) return note(`None is listed. These two differ by no more than chance, and this page has no ${ranking.noun} with evidence of its own.`);
    const canRank = ranking.noun === "word" && !run.isServed && ranking.total > 0 && chosenDistance(panel.views[0]).values != null;
    return [note(`This page has no ${ranking.noun}s for this pair.`), canRank && forTheRest("To rank them", ranking.key, chosen.pair.map(nameOf))];
  }
  const hasIntervals = rows[0].low != null;
  const columns = [
    { title: ranking.noun === "word" ? "Word" : "Term", kind: "name", cell: (row) => wordLink(row.word, true) },
    { title: measure.title, kind: "number", cell: (row) => fixed(row.value, measure.digits) },
    hasIntervals && { title: "95% interval", kind: "number", cell: (row) => interval(row) },
    rows[0].q != null && { title: "q", kind: "number", cell: (row) => qValue(row.q) },
  ];
  const order = hasIntervals ? "In order of the low end of the interval." : "This page has no intervals for this pair. The order is by a rough lower bound, so that thin evidence does not lead.";
  const warning = byChance(ranking, rows.map((row) => (row.q == null ? (ranking.byWord.get(row.word) ?? row) : row)));
  const saved = () => all.map((row) => ({ ...row, [measure.key]: row.value }));
  return [
    isByChance && note(`As a whole, these two differ by no more than chance. So only ${ranking.noun}s with evidence of their own are listed.`),
    warning && html("p", { class: "warnings by-chance" }, warning),
    table(columns.filter(Boolean), rows),
    "low" in ranking.table && note(order),
    saveRows(`${ranking.key} of ${pairTitle()}`, ["word", measure.key, "low", "high", "q"], saved),
  ];
}

/** A second list of words is folded away, and stays as the reader leaves it. */
function pairList(ranking, panel, isFirst) {
  const list = html("div", { "data-ranking": ranking.key }, pairTable(ranking, panel));
  const heading = `${ranking.noun === "word" ? "Words" : "Terms"} that differ most, by ${ranking.measures[0].name}`;
  if (isFirst) return [html("h3", {}, heading), list];
  const fold = html("details", { open: ranking.isOpen ? "" : null }, html("summary", {}, heading), list);
  fold.ontoggle = () => (ranking.isOpen = fold.open);
  return fold;
}

/** Makes the two menus of a holder choose the pair, along with any `others` of the reader's choices. */
function pairMenus(holder, others = {}) {
  const menus = [...holder.querySelectorAll("select")];
  menus.forEach((menu, side) =>
    sliceMenu(menu, pairable, (slice) => {
      const pair = [...chosen.pair];
      if (slice === pair[1 - side]) pair.reverse();
      pair[side] = slice;
      choose({ pair, ...others });
    }),
  );
  watch(["pair"], () => menus.forEach((menu, side) => (menu.value = chosen.pair[side])));
}

function startPair(panel) {
  const own = pairRankings.filter((ranking) => ranking.isAnchor === panel.isAnchor);
  pairMenus(partOf(panel, "pair"));
  watch(["pair", panel.key, "answered"], () => {
    fill(partOf(panel, "verdict"), pairVerdict(panel));
    fill(partOf(panel, "pair-words"), own.map((ranking, at) => pairList(ranking, panel, at === 0)));
  });
}
