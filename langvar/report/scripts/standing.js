// A word's figures in sentences: in the chosen pair, and in each ranking.

/** A value with whatever says how far to trust it. */
function estimate(value, digits, row, others = []) {
  const figures = [...others, row.low != null && `95% interval ${interval(row)}`, row.q != null && `q ${qValue(row.q)}`, row.p != null && `p ${qValue(row.p)}`];
  const known = figures.filter(Boolean);
  return [html("b", {}, fixed(value, digits)), known.length > 0 && ` (${known.join(", ")})`];
}

/** What stands in for the rank of a phrase that has none. A server has its shift in every pair. */
function standingOfPhrase({ pairs }) {
  const bound = (row) => row.low ?? row.value;
  const best = pairs?.filter((row) => row.value != null).reduce((first, row) => (first && bound(first) >= bound(row) ? first : row), null);
  if (!best) return run.isServed && pairs === undefined ? null : note("This page has no shift for it. That takes many uses in two slices or more.");
  return html("p", { class: "standing" }, "It differs most surely between ", named(best.a), " and ", named(best.b), ": shift ", estimate(best.value, 2, best), ".");
}

function standings(known) {
  const isAlone = !isPhrase(known.word) || rankings.some((ranking, at) => known.rows[at] && ranking.noun !== "phrase");
  const own = rankings.map((ranking, at) => (known.rows[at] || (isAlone && ranking.noun !== "phrase")) && standing(ranking, known.rows[at]));
  return own.some(Boolean) || isAlone ? own : standingOfPhrase(known);
}

function standing(ranking, row) {
  const [main, ...others] = ranking.measures;
  const by = ranking.variable ? ` by ${ranking.variable}` : ranking.isAnchor ? " by the Global Anchor method" : "";
  if (!row) return !ranking.variable && note(`Not ranked${by || ` by ${main.name}`}. That takes ${ranking.needs}.`);
  const beside = others.map((measure) => `${measure.name} ${measured(row, measure)}`);
  return html(
    "p",
    { class: "standing" },
    [`${main.title}${by} `, estimate(row[main.key], main.digits, row, beside), `: number ${count(row.rank)} of ${counted(ranking.total, ranking.noun)}.`],
    !differs(row) && ` Among so many ${ranking.noun}s, that could be chance (${run.counted}).`,
    differs(row) && hasManyPairs(ranking) && [" It differs most between ", named(row.a), " and ", named(row.b), "."],
    hasManyPairs(ranking) && row.changed_at != null && [" It changed most at ", dateRange(row), "."],
  );
}

/** A list has only the top words, but a server has any word's or phrase's shift in every pair. */
function rowInPair(ranking, { word, pairs }) {
  const isChosen = (row) => chosen.pair.every((slice) => [row.a, row.b].includes(nameOf(slice)));
  return wordsOfPair(ranking).find((row) => row.word === word && (row.q != null || !pairs || ranking.key !== "shifts")) ?? (ranking.key === "shifts" && pairs?.find(isChosen));
}

function standingInPair(known) {
  const found = pairRankings.map((ranking) => [ranking, rowInPair(ranking, known)]).filter(([, row]) => row);
  const sentences = found.map(([{ measures: [measure], isAnchor }, row]) =>
    html(
      "p",
      { class: "standing" },
      [`${measure.title} in this pair `, estimate(row.value, measure.digits, row), isAnchor && ", by the Global Anchor method", "."],
      row.log_ratio != null && ` It is ${ratioText(row, chosenPair().pair)} (q ${qValue(row.keyness_q)}${isKey(row) ? "" : ", so no more than chance"}).`,
    ),
  );
  if (found.length) return sentences;
  if (run.isServed && known.pairs === undefined) return note("Reading the tokens of these two slices…");
  if (run.isServed && run.hasShifts) return note("One of these two uses it too little for a shift.");
  const absent = note("This page has no figure for it in this pair.");
  return run.hasShifts ? [absent, forTheRest("For its shift here", "study", [known.word], ["--pair", ...chosen.pair.map(nameOf)])] : absent;
}

/** Why the page has no sheet for some text, and what it has that is like it. */
function absence(text) {
  const { leastUses, words } = lists.sheets;
  const parts = [...new Set(plainly(text).split(/[ ,]+/))];
  const alike = [...parts, ...[...sheetOf.keys()].filter((word) => ` ${plainly(word)} `.includes(` ${plainly(text)} `))].filter((word) => sheetOf.has(word));
  let reason = `This page has room for ${counted(words, "word")}, and this is not one of them. It may be rare, or not in the run at all.`;
  if (leastUses) reason = `This page has room for ${counted(words, "word")}, and has every one with ${count(leastUses)} uses or more. This one is rarer, or is not in the text at all.`;
  if (isPhrase(text)) reason = `The text may well have this, but this page has only single words${rankings.some(({ noun }) => noun === "phrase") ? " and common phrases" : ""}. A hyphen parts two words, as a space does.`;
  return [
    html("p", { class: "absence" }, reason),
    alike.length > 0 && html("p", { class: "alike" }, "It has ", joined(alike.slice(0, 12).map((word) => wordLink(word)), ", "), "."),
    forTheRest("To look it up", "explain", [text]),
    runFolder != null && [note("Or read this page from the run itself, where every word and phrase opens:"), command("serve")],
  ];
}
