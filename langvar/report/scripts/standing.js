// A word's figures in sentences: in the chosen pair, and in each ranking.

/** A value with whatever says how far to trust it. */
function estimate(value, digits, row, others = []) {
  const figures = [...others, row.low != null && `95% interval ${interval(row)}`, row.q != null && `q ${qValue(row.q)}`, row.p != null && `p ${qValue(row.p)}`];
  const known = figures.filter(Boolean);
  return [html("b", {}, fixed(value, digits)), known.length > 0 && ` (${known.join(", ")})`];
}

function standing(ranking, row) {
  const [main, ...others] = ranking.measures;
  const by = ranking.variable ? ` by ${ranking.variable}` : "";
  if (!row) return !ranking.variable && note(`Not ranked by ${main.name}. That takes ${ranking.needs}.`);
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

/** A server has a phrase's shift in every pair, where a list has only the top words. */
function rowInPair(ranking, { word, pairs }) {
  const isChosen = (row) => chosen.pair.every((slice) => [row.a, row.b].includes(nameOf(slice)));
  return (ranking.key === "shifts" && pairs?.find(isChosen)) || wordsOfPair(ranking).find((row) => row.word === word);
}

function standingInPair(known) {
  const found = pairRankings.map((ranking) => [ranking.measures[0], rowInPair(ranking, known)]).filter(([, row]) => row);
  const sentences = found.map(([measure, row]) =>
    html(
      "p",
      { class: "standing" },
      [`${measure.title} in this pair `, estimate(row.value, measure.digits, row), "."],
      row.log_ratio != null && ` It is ${ratioText(row, chosenPair().pair)} (q ${qValue(row.keyness_q)}${isKey(row) ? "" : ", so no more than chance"}).`,
    ),
  );
  if (found.length) return sentences;
  if (run.isServed && !chosenPair()) return note("Reading the tokens of these two slices…");
  if (run.isServed || !run.hasShifts || chosenPair()) return note("It is not ranked for this pair.");
  return [note(`It is not among this pair's top words. For its shift in the pair${whereToRun()}`), command("study", [known.word], ["--pair", ...chosen.pair.map(nameOf)])];
}

/** Why the page has no sheet for some text. */
function absence(text) {
  const { leastUses, words } = lists.sheets;
  let reason = `This page has room for ${counted(words, "word")}, and this is not one of them. It may be rare, or not in the run at all.`;
  if (leastUses) reason = `This page has every word with ${count(leastUses)} uses or more. This one is rarer, or is not in the text at all.`;
  if (isPhrase(text)) reason = "This page has single words, and any phrases that shift most. Other phrases, patterns and lists are counted from the run's tokens.";
  return [
    html("p", { class: "absence" }, reason),
    note(`To look it up${whereToRun()}`),
    command("explain", [text]),
    note("Or read this page from the run itself, where every word and phrase opens:"),
    command("serve"),
  ];
}
