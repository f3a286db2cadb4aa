// For the chosen pair: the words that one uses more, against the words that they use differently.

const KEY_ROWS = 8;
/** By whether a word is key, plus twice whether it shifts. */
const DOT_KINDS = [
  ["neither", GREY],
  ["used more by one", "#b8901c"],
  ["used differently", "#8e44ad"],
  ["both", "#1b2230"],
];
const kindOf = (row) => isKey(row) + 2 * differs(row);

/** The words that the pair's first (1) or second (-1) slice most surely uses more. */
function favoured(words, side) {
  const key = words.filter((row) => isKey(row) && side * row.log_ratio > 0 && canOpen(row.word));
  return key.sort((a, b) => side * (b.least_log_ratio - a.least_log_ratio)).slice(0, KEY_ROWS);
}

function keynessChart({ pair, words }, width) {
  const height = Math.max(Math.min(width * 0.62, 500), 380);
  const { y, grid, left } = valueAxis(words.map((row) => row.value), width, height - 44);
  const reach = Math.max(...words.map((row) => Math.abs(row.log_ratio)), 1);
  const x = scale([-reach, reach], left + 14, width - 14);
  const points = words.map((row) => ({ ...row, x: x(row.log_ratio), y: y(row.value), text: row.word }));
  const kinds = DOT_KINDS.map((_, kind) => points.filter((point) => kindOf(point) === kind));
  const dot = (point) => `M${point.x.toFixed(1)} ${point.y.toFixed(1)}h.01`;
  const dots = (own, kind) => svg("path", { d: own.map(dot).join(""), stroke: DOT_KINDS[kind][1], "stroke-width": 4, "stroke-linecap": "round", opacity: 0.6 });
  const ticks = axisTicks([-reach, reach], width > 500 ? 10 : 6).filter((tick) => Math.abs(tick) <= reach).map((tick) => [
    svg("path", { d: `M${x(tick)} 4V${height - 42}`, class: tick ? "grid" : "thread" }),
    svg("text", { x: x(tick), y: height - 33, "text-anchor": "middle", class: "faint" }, `${figure(2 ** Math.abs(tick))}×`),
  ]);
  const side = (slice) => fitted(width > 500 ? `more in ${nameOf(slice)}` : nameOf(slice), width / 2 - 40);
  const sides = [
    svg("text", { x: left, y: height - 12 }, `← ${side(pair[1])}`),
    svg("text", { x: width, y: height - 12, "text-anchor": "end" }, `${side(pair[0])} →`),
  ];
  const many = width > 500 ? 2 : 1;
  const shifted = points.filter((point) => differs(point) && canOpen(point.word)).slice(0, 6 * many);
  const leaders = [...new Set([...shifted, ...[1, -1].flatMap((way) => favoured(points, way).slice(0, 3 * many))])];
  const rings = leaders.map((point) => svg("circle", { cx: point.x, cy: point.y, r: 3.5, fill: DOT_KINDS[kindOf(point)][1], stroke: "#fff" }));

  function pointAt(event) {
    const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(event.target.getScreenCTM().inverse());
    const away = (point) => Math.hypot(point.x - at.x, point.y - at.y) - (leaders.includes(point) ? 6 : 0);
    const nearest = points.reduce((best, point) => (away(point) < away(best) ? point : best));
    return away(nearest) < 14 ? nearest : null;
  }

  const describe = (point) => point && `${point.word}\n${ratioText(point, pair)}\nshift ${fixed(point.value)} (${interval(point)})`;
  const open = (point) => point && openWord(point.word, true);
  const target = svg("rect", { width, height: height - 42, class: "target plain", onclick: (event) => open(pointAt(event)), ...tip((event) => describe(pointAt(event))) });
  const legend = DOT_KINDS.map(([label, fill], kind) => [svg("circle", { cx: 5, r: 4, fill }), `${label} (${count(kinds[kind].length)})`, 9]);
  const frame = { title: `Keyness against shift, ${pairTitle()}`, axis: "Shift, against the ratio of frequencies", legend, width, height };
  return chart(frame, grid, ticks, sides, kinds.map(dots), rings, placedLabels(leaders, leaders, width, height - 44), target);
}

const timesAsOften = (row) => `${fixed(2 ** Math.abs(row.log_ratio), 1)}×`;
const ratioText = (row, pair) => `${timesAsOften(row)} as frequent in ${nameOf(pair[row.log_ratio > 0 ? 0 : 1])}`;

function keynessTables({ pair, words }) {
  const tables = [1, -1].map((side, at) => {
    const rows = favoured(words, side);
    const columns = [
      { title: ["Used more in ", sliceName(pair[at])], kind: "name", cell: (row) => wordLink(row.word, true) },
      { title: "Ratio", kind: "number", cell: timesAsOften },
      { title: "Shift", kind: "number", cell: (row) => fixed(row.value) },
    ];
    return rows.length ? table(columns, rows) : note("No word is used more in ", sliceName(pair[at]), " than chance allows.");
  });
  const [a, b] = pair.map(nameOf);
  const saved = () => words.map((row) => ({ ...row, a, b, shift: row.value, shift_q: row.q }));
  return [tables, saveRows(`Keyness of ${pairTitle()}`, ["word", "a", "b", "log_ratio", "keyness_q", "shift", "low", "high", "shift_q"], saved)];
}

function withoutKeyness(read) {
  if (read) return note(read.refusal ?? "These two slices have too few words in common for this.");
  if (run.isServed) return note("Reading the tokens of these two slices…");
  const others = lists.keyness.map(({ pair }) => html("button", { onclick: () => choose({ pair }) }, sliceName(pair[0]), " and ", sliceName(pair[1])));
  return [
    others.length > 0 && [note("This file has the figure only for the most distant pair:"), html("div", { class: "choices" }, others)],
    forTheRest(["For ", named(pairTitle())], "keyness", chosen.pair.map(nameOf), ["--plot", "keyness.pdf"]),
  ];
}

function startKeyness() {
  watch(["pair", "answered", "width"], () => {
    const [read, holder] = [chosenPair(), find("#keyness-body")];
    fill(find("#keyness h3"), named(pairTitle()), ": talked about more, or used differently?");
    if (!read?.words) return fill(holder, withoutKeyness(read));
    const picture = html("div");
    fill(holder, html("div", { class: "columns wide-left" }, picture, html("div", {}, keynessTables(read))));
    fill(picture, keynessChart(read, picture.clientWidth));
  });
}
