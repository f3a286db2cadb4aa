// The map of the slices.

function mapPoint({ x, y, slice }) {
  return sliceMark(slice, x, y, { class: "point", "data-slice": slice, onclick: () => choose({ origin: slice }), ...tip(() => names[slice]) });
}

/** A slice that has no distance has no place. */
const isOnMap = (slice) => run.x[slice] != null;

/** The charted slices of each line through time. */
const chartedLines = run.timelines
  .map((line) => ({ ...line, slices: line.slices.filter((slice) => slice < names.length) }))
  .filter((line) => line.slices.length);

/** The chosen slice, then the ends of time and round steps between them, then the rest. */
function labelOrder(points) {
  const step = isOneTimeline && names.length > 30 ? 10 : 1;
  const first = [chosen.origin, ...chartedLines.flatMap((line) => [line.slices[0], line.slices.at(-1)])];
  const order = new Set([...first, ...points.map((point) => point.slice).filter((slice) => slice % step === 0)]);
  const text = (slice) => (chartedLines.length > 1 ? slices[slice].period : names[slice]);
  return [...order].filter(isOnMap).map((slice) => ({ ...points[slice], text: text(slice), kind: slice === chosen.origin ? "strong" : "" }));
}

function mapPaths(points) {
  return chartedLines.map((line) =>
    unbrokenRuns(line.slices, (at) => isOnMap(line.slices[at])).filter((places) => places.length > 1).map((places) => {
      const path = places.map((at) => points[line.slices[at]]).map((point) => [point.x, point.y]);
      const look = isOneTimeline ? { class: "thread" } : { ...strokeOf(timelineLook(line.label)), opacity: 0.5 };
      return svg("polyline", { points: path.join(" "), ...look });
    }),
  );
}

function drawMap() {
  const width = find("#map").clientWidth;
  const height = names.length > 2 ? Math.max(Math.min(width * 0.6, 420), names.length > 12 ? 400 : 280) : 110;
  const [x, y] = [scale(run.x, 44, width - 44), scale(run.y, height - 34, 34)];
  const points = names.map((_, slice) => ({ x: x(run.x[slice]), y: y(run.y[slice]), slice }));
  const ring = isOnMap(chosen.origin) && svg("circle", { cx: points[chosen.origin].x, cy: points[chosen.origin].y, r: 10, class: "ring" });
  const labels = placedLabels(labelOrder(points), points, width, height);
  const frame = { title: "Map of the slices", legend: run.labels.length < names.length ? groupLegend() : [], width, height };
  fill(find("#map"), chart(frame, border(width, height), mapPaths(points), points.filter((point) => isOnMap(point.slice)).map(mapPoint), ring, labels));
}

function startMap() {
  watch(["origin", "width"], drawMap);
}
