// Values through time. A series is `{label, slices, values, colour}`. It may be `dashed`, have the
// marks of a `group`, a band from `low` to `high`, and an `other` slice that each value compares to.

const MOST_DOTS = 30;
const BAND_OPACITY = 0.16;

/** The places in a line of slices, in runs that end where it has no value or the corpus no text. */
function unbrokenRuns(line, hasValue) {
  const runs = [];
  line.forEach((slice, at) => {
    if (!hasValue(at)) return;
    if (at === 0 || !hasValue(at - 1) || slices[slice].afterGap) runs.push([]);
    runs.at(-1).push(at);
  });
  return runs;
}

const strokeOf = ({ colour, dashed }) => ({ fill: "none", stroke: colour, "stroke-width": dashed ? 1.5 : 2, "stroke-dasharray": dashed ? "4 3" : null });

function seriesDot({ group, colour, dashed }, cx, cy) {
  return group == null ? svg("circle", { cx, cy, r: dashed ? 2 : 3, fill: colour }) : groupMark(group, cx, cy, {}, 0.7);
}

function seriesLegend(series) {
  const distinct = new Map(series.map((one) => [one.label, one])).values();
  return [...distinct].map((one) => [[svg("path", { d: "M0 0h18", ...strokeOf(one) }), one.group != null && seriesDot(one, 9, 0)], one.label]);
}

/** A value that stands alone has a dot, and its band is a bar. */
function seriesShapes(series, x, y) {
  const point = (values) => (at) => [x(series.slices[at]), y(values[at])];
  const [bands, lines] = [[], []];
  for (const places of unbrokenRuns(series.slices, (at) => series.values[at] != null)) {
    const points = places.map(point(series.values));
    if (series.low && places.every((at) => series.low[at] != null)) {
      const outline = [...places.map(point(series.low)), ...places.map(point(series.high)).reverse()].join(" ");
      const look = places.length > 1 ? { fill: series.colour } : { stroke: series.colour, "stroke-width": 5 };
      bands.push(svg("polygon", { points: outline, ...look, opacity: BAND_OPACITY }));
    }
    if (places.length > 1) lines.push(svg("polyline", { points: points.join(" "), "stroke-linejoin": "round", ...strokeOf(series) }));
    if (places.length === 1 || series.slices.length <= MOST_DOTS) lines.push(points.map((place) => seriesDot(series, ...place)));
  }
  return { bands, lines };
}

/** `periods` has one slice for each time, in order. Of many, round years are preferred. */
function timeLabels(periods, x, y, width) {
  const room = Math.max(...periods.map((slice) => textWidth(slices[slice].period))) + 4;
  const fitting = (room * periods.length) / (x(periods.at(-1)) - x(periods[0]));
  const step = periods.length > 20 ? ([2, 5, 10, 20, 50].find((every) => every > fitting) ?? 1) : 1;
  let last = -Infinity;
  return periods.map((slice, at) => {
    const [{ period }, place] = [slices[slice], Math.min(Math.max(x(slice), room / 2), width - room / 2 + 4)];
    if ((/^\d+$/.test(period) && step < 50 ? period : at) % step || place - last < room) return null;
    last = place;
    return [svg("path", { d: `M${x(slice)} ${y - 13}v4`, class: "thread" }), svg("text", { x: place, y, "text-anchor": "middle", class: "faint" }, period)];
  });
}

function timeTip(time, series, band, written) {
  return series.map((one) => {
    const at = one.slices.findIndex((slice) => slices[slice].time === time);
    if (one.values[at] == null) return `${one.label}: no value`;
    const range = one.low?.[at] != null ? ` (${band.toLowerCase()}: ${interval({ low: one.low[at], high: one.high[at] }, written)})` : "";
    return `${one.other ? `${nameOf(one.other[at])} to ${nameOf(one.slices[at])}` : one.label}: ${written(one.values[at])}${range}`;
  });
}

/** `band` names the bands, `written` turns a value into text, and `origin` is the value of no difference. */
function lineChart({ series, band = "95% interval", written = figure, origin = 0, ...frame }) {
  const { width, height } = frame;
  const values = series.flatMap((one) => [one.values, one.low, one.high].flat()).filter((value) => value != null);
  const { y, grid, left } = valueAxis(values, width, height - 26, origin);
  const byTime = new Map(series.flatMap((one) => one.slices.map((slice) => [slices[slice].time, slice])));
  const times = [...byTime.keys()].sort((a, b) => a - b);
  const place = scale(times, left + 12, width - 24);
  const x = (slice) => place(slices[slice].time);
  const targets = times.map((time, at) => {
    const [from, to] = [-1, 1].map((side) => (times[at + side] == null ? place(time) + 12 * side : place((time + times[at + side]) / 2)));
    const description = () => [slices[byTime.get(time)].period, ...timeTip(time, series, band, written)].join("\n");
    return svg("rect", { x: from, width: to - from, height: height - 26, class: "target", ...tip(description) });
  });
  const shapes = series.map((one) => seriesShapes(one, x, y));
  const banded = series.filter((one) => one.low?.some((value) => value != null));
  const legend = series.length > 1 || series[0].group != null ? seriesLegend(series) : [];
  if (banded.length) legend.push([swatch(banded.length > 1 ? SECOND : banded[0].colour, BAND_OPACITY + 0.05), band]);
  const labels = timeLabels(times.map((time) => byTime.get(time)), x, height - 10, width);
  return chart({ ...frame, legend }, grid, labels, shapes.map((one) => one.bands), shapes.map((one) => one.lines), targets);
}

/** A series for each of these lines through time, with columns from functions of the slice. */
function timelineSeries(lines, label, columns) {
  return lines.map((line) => ({
    ...timelineLook(line.label),
    label: line.label || label,
    slices: line.slices,
    ...Object.fromEntries(Object.entries(columns).map(([key, valueOf]) => [key, line.slices.map(valueOf)])),
  }));
}
