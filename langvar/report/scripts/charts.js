// Values by slice, as lines through time or as bars. A series is `{label, values, colour, dashed}`,
// and a line may have a band from `low` to `high`.

/** About four round values that cover the given ones and zero. */
function axisTicks(values) {
  const [low, high] = [Math.min(0, ...values), Math.max(0, ...values)];
  const rough = (high - low || 1) / 4;
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * [1, 2, 5, 10].find((times) => times * unit >= rough);
  const first = Math.floor(low / step);
  const length = Math.max(Math.ceil(high / step) - first, 1) + 1;
  return Array.from({ length }, (_, at) => (first + at) * step);
}

function seriesLegend(series) {
  const stroke = (one) => ({ stroke: one.colour, "stroke-width": 3, "stroke-dasharray": one.dashed ? "4 3" : null });
  return series.map((one) => legendEntry(svg("path", { d: "M0 8h18", ...stroke(one) }), one.label));
}

function seriesLine({ values, colour, dashed }, xs, y) {
  const points = values.flatMap((value, slice) => (value == null ? [] : [[xs[slice], y(value)]]));
  const look = { fill: "none", stroke: colour, "stroke-width": 2, "stroke-dasharray": dashed ? "5 4" : null };
  const dots = points.map(([cx, cy]) => svg("circle", { cx, cy, r: 3, fill: colour }));
  return [svg("polyline", { points: points.join(" "), ...look }), points.length <= 30 && dots];
}

function seriesBand({ low, high, colour }, xs, y) {
  const edge = (values) => values.flatMap((value, slice) => (value == null ? [] : [[xs[slice], y(value)]]));
  return low && svg("polygon", { points: [...edge(low), ...edge(high).reverse()].join(" "), fill: colour, opacity: 0.15 });
}

function timeLabels(xs, y, width) {
  const room = Math.max(...names.map(textWidth)) + 6;
  const fitting = (room * xs.length) / (xs.at(-1) - xs[0]);
  const step = xs.length > 20 ? [2, 5, 10, 20, 50].find((every) => every > fitting) ?? 1 : 1;
  let last = -Infinity;
  return xs.map((x, slice) => {
    x = Math.min(Math.max(x, room / 2), width - room / 2 + 6);
    if (slice % step || x - last < room) return null;
    last = x;
    return svg("text", { x, y, "text-anchor": "middle", class: "faint" }, names[slice]);
  });
}

function lineChart(title, series, width, height) {
  const ticks = axisTicks(series.flatMap((one) => [one.values, one.low, one.high].flat()).filter((value) => value != null));
  const left = Math.max(...ticks.map((tick) => textWidth(figure(tick)))) + 8;
  const xs = run.times.map(scale(run.times, left + 12, width - 28));
  const y = scale(ticks, height - 26, 10);
  const grid = ticks.map((tick) => [
    svg("path", { d: `M${left} ${y(tick)}H${width}`, class: tick ? "grid" : "thread" }),
    svg("text", { x: left - 6, y: y(tick), "text-anchor": "end", class: "faint" }, figure(tick)),
  ]);
  const targets = xs.map((x, slice) => {
    const [from, to] = [(x + (xs[slice - 1] ?? x - 24)) / 2, (x + (xs[slice + 1] ?? x + 24)) / 2];
    const description = () => [names[slice], ...series.map((one) => `${one.label}: ${figure(one.values[slice])}`)].join("\n");
    return svg("rect", { x: from, width: to - from, height: height - 26, class: "target", ...tip(description) });
  });
  const lines = series.map((one) => [seriesBand(one, xs, y), seriesLine(one, xs, y)]);
  return svg("svg", { width, height, role: "img", "aria-label": title }, grid, timeLabels(xs, height - 10, width), lines, targets);
}

/** A row for each of the slices, with the series stacked and the last one's value written out. */
function barChart(title, slices, series, ticks) {
  const length = (slice) => series.reduce((sum, one) => sum + Math.max(one.values[slice], 0), 0);
  const longest = Math.max(...slices.map((slice) => Math.max(length(slice), ticks?.values[slice] ?? 0)));
  const share = (value) => `${(100 * Math.max(value, 0)) / (longest || 1)}%`;
  const rows = slices.map((slice) => {
    const bars = series.map((one) => html("span", { style: { width: share(one.values[slice]), background: one.colour } }));
    const tick = ticks && html("span", { class: "tick", style: { left: share(ticks.values[slice]), background: ticks.colour } });
    return [
      sliceName(slice),
      html("span", { class: "track" }, bars, tick),
      html("span", { class: "number" }, figure(series.at(-1).values[slice])),
    ];
  });
  return html("div", { class: `bars scroll tall ${slices.length <= 8 ? "few" : ""}`, tabindex: 0, role: "group", "aria-label": title }, rows);
}
