// Values by slice, as bars. A row is `{slice, value}`. It may have a part `under` its bar, a `tick`,
// and an interval from `low` to `high`.

/** Of more rows than this, only both ends are drawn until the reader asks. */
const [MOST_BARS, BARS_AT_EACH_END] = [32, 12];

function barRow(row, x, thickness) {
  const [start, half] = [row.under ?? 0, thickness / 2];
  const bar = (from, to, colour) => svg("rect", { x: x(Math.min(from, to)), y: -half, width: Math.abs(x(to) - x(from)), height: thickness, fill: colour });
  return [
    row.under != null && bar(0, start, GREY),
    bar(start, start + row.value, run.variables.length ? groupColour(run.groups[row.slice]) : "#5b86c4"),
    row.low != null && svg("path", { d: `M${x(row.low)} -4v8m0-4H${x(row.high)}m0-4v8`, class: "whisker" }),
    row.tick != null && svg("path", { d: `M${x(start + row.tick)} ${-half - 2}v${thickness + 4}`, class: "whisker tick" }),
  ];
}

function drawnBars(rows, hidden, frame) {
  const step = frame.isRoomy && rows.length <= 10 ? 36 : 21;
  const left = Math.min(Math.max(...rows.map((row) => textWidth(nameOf(row.slice)))), frame.width * 0.4) + 8;
  const right = Math.max(...rows.map((row) => textWidth(figure(row.value)))) + 8;
  const ends = rows.flatMap((row) => [row.value, row.tick, row.low, row.high].map((value) => (row.under ?? 0) + (value ?? 0)));
  const x = scale([0, ...ends, ends.some((end) => end !== 0) ? 0 : 1], left, frame.width - right);
  const line = (place, ...content) => svg("g", { transform: `translate(0 ${(place + 0.5) * step})` }, content);
  const bars = rows.map((row, at) =>
    line(
      at + (hidden && at >= BARS_AT_EACH_END ? 1 : 0),
      svg("text", { x: left - 8, "text-anchor": "end", class: "name" }, fitted(nameOf(row.slice), left - 7)),
      barRow(row, x, step * 0.68),
      svg("text", { x: frame.width, "text-anchor": "end", class: "value" }, figure(row.value)),
    ),
  );
  const between = hidden > 0 && line(BARS_AT_EACH_END, svg("text", { x: left, class: "faint" }, `… and ${count(hidden)} slices in between`));
  return chart({ ...frame, height: step * (rows.length + (hidden > 0)) + 4 }, bars, between);
}

/** Many rows must be in order of value, so that the ends hold the highest and the lowest. */
function barChart(rows, frame) {
  if (!rows.length) return note("No slice has a value.");
  const saved = ({ slice, value, low, high, tick, under }) => ({ slice: nameOf(slice), value, low, high, chance: tick, noise: under });
  frame = { ...frame, getRows: () => rows.map(saved) };
  if (rows.length <= MOST_BARS) return drawnBars(rows, 0, frame);
  const ends = [...rows.slice(0, BARS_AT_EACH_END), ...rows.slice(-BARS_AT_EACH_END)];
  const holder = html("div");
  const draw = (all) => fill(holder, all ? drawnBars(rows, 0, frame) : drawnBars(ends, rows.length - ends.length, frame));
  return [checkbox(`Draw all ${rows.length} slices`, draw), draw(false)];
}
