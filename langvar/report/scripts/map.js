// The map of the slices.

function mapPoint({ x, y, slice }) {
  const behaviour = { class: "point", "data-slice": slice, onclick: () => choose({ origin: slice }), ...tip(() => names[slice]) };
  if (!run.times) return groupMark(run.groups[slice], x, y, behaviour);
  return svg("circle", { cx: x, cy: y, r: names.length > 30 ? 5 : 7, fill: timeColour(slice), stroke: "#fff", ...behaviour });
}

/** The chosen slice, then the ends of time and round steps between them, then the rest. */
function labelOrder(points) {
  const step = run.times && names.length > 30 ? 10 : 1;
  const first = [chosen.origin, ...(run.times ? [0, names.length - 1] : [])];
  const slices = new Set([...first, ...points.map((point) => point.slice).filter((slice) => slice % step === 0)]);
  return [...slices].map((slice) => ({ ...points[slice], text: names[slice], kind: slice === chosen.origin ? "strong" : "" }));
}

function drawMap() {
  const width = find("#map").clientWidth;
  const height = names.length > 2 ? Math.max(Math.min(width * 0.6, 420), names.length > 12 ? 400 : 280) : 110;
  const [x, y] = [scale(run.x, 44, width - 44), scale(run.y, height - 34, 34)];
  const points = names.map((_, slice) => ({ x: x(run.x[slice]), y: y(run.y[slice]), slice }));
  const path = run.times && svg("polyline", { points: points.map((point) => [point.x, point.y]).join(" "), class: "thread" });
  const ring = svg("circle", { cx: points[chosen.origin].x, cy: points[chosen.origin].y, r: 10, class: "ring" });
  const labels = placedLabels(labelOrder(points), points, width, height);
  fill(find("#map"), svg("svg", { width, height, role: "img", "aria-label": "Map of the slices" }, path, points.map(mapPoint), ring, labels));
}

function startMap() {
  if (run.labels.length > 1) fill(find("#groups"), groupLegend(run.labels));
  watch(["origin", "width"], drawMap);
}
