// The chosen pair of slices, and the words that tell them apart.

function pairVerdict(a, b) {
  const value = between(chosen.view.values, a, b);
  if (value == null) return "These two have no term in common.";
  const description = [`${chosen.view.title} `, html("b", {}, figure(value))];
  const controls = controlsOf(chosen.view);
  if (!controls) return [description, "."];
  const chance = between(controls.chance, a, b);
  return [description, `: ${value > chance ? "more" : "no more"} than chance (${figure(chance)}).`];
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
  const warning = byChance(ranking, rows);
  return [warning && html("p", { class: "warnings by-chance" }, warning), table(columns.filter(Boolean), rows)];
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
    fill(find("#pair-words"), rankings.map((ranking) => pairTable(ranking, ...chosen.pair)));
  });
}
