// The heatmap of distances, with its dendrogram.

const LABEL_HEIGHT = 13;

function heatmapFrame(width, enlarged) {
  const widest = Math.max(...names.map(textWidth));
  const left = Math.min(widest, width * 0.26, 170) + 8;
  const right = run.branches.length ? Math.min(width * 0.1, 70) : 7;
  const fitting = Math.min((width - left - right) / names.length, names.length > 2 ? 90 : 130);
  const side = enlarged ? Math.max(fitting, LABEL_HEIGHT) : fitting;
  const upright = widest < side - 2 || side >= 100;
  const step = (isOneTimeline ? [1, 5, 10, 20, 50] : [1, 2, 3, 5, 10]).find((every) => every * side >= LABEL_HEIGHT - 0.01) ?? 50;
  return { left, right, side, upright, step, top: upright ? 22 : left, size: side * names.length, cramped: fitting < LABEL_HEIGHT };
}

function heatmapLabels({ left, side, upright, step }) {
  return run.order.map((slice, place) => {
    if ((/^\d{4}$/.test(names[slice]) && names.at(-1) - names[0] === names.length - 1 ? names[slice] : place) % step) return null;
    const middle = (place + 0.5) * side;
    const above = upright ? { x: middle, y: -11, "text-anchor": "middle" } : { transform: `translate(${middle} -6) rotate(-90)` };
    return [
      svg("text", { x: -6, y: middle, "text-anchor": "end" }, fitted(names[slice], left - 7)),
      svg("text", above, fitted(names[slice], upright ? side - 2 : left - 7)),
    ];
  });
}

function heatmapCell(a, b, box) {
  const { values, range: [low, high], title } = chosen.view;
  const value = between(values, a, b);
  if (a === b) return svg("rect", { ...box, fill: "#eceef2" });
  const share = (value - low) / (high - low || 1);
  const byChance = withinChance(distanceOf(chosen.view, a, b));
  const description = () => `${names[a]}\n${names[b]}\n${title}: ${figure(value)}${byChance ? " (within chance)" : ""}`;
  const colour = value == null ? "#fff" : rampColour(share);
  const [x, y] = [box.x + box.width / 2, box.y + box.width / 2];
  const written = box.width >= 50;
  return [
    svg("rect", { ...box, fill: colour, class: "cell", "data-pair": [a, b], onclick: () => choose({ pair: [a, b] }), ...tip(description) }),
    written && svg("text", { x, y, "text-anchor": "middle", class: share > 0.58 ? "light" : null }, figure(value)),
    byChance && chanceDot(x, written ? y + 15 : y, Math.min(box.width / 9, 2.5), share > 0.58),
  ];
}

function chanceDot(cx, cy, r, onDark) {
  return svg("circle", { cx, cy, r, fill: onDark ? "#fff" : "#545e6f", "pointer-events": "none" });
}

function drawHeatmap() {
  const holder = find("#heatmap");
  const frame = heatmapFrame(holder.clientWidth - 1, find("#enlarge input").checked);
  const { left, right, top, side, size } = frame;
  const inner = side - (side > 14 ? 1.5 : 0);
  const cells = run.order.map((a, row) =>
    run.order.map((b, column) => heatmapCell(a, b, { x: column * side, y: row * side, width: inner, height: inner })),
  );
  const branches = run.branches.map((points) => {
    const placed = points.map(([place, height]) => [size + 3 + height * (right - 5), (place + 0.5) * side]);
    return svg("polyline", { points: placed.join(" "), class: "thread branch" });
  });
  const extra = Math.max(12 - inner, 0);
  const ring = svg("rect", { class: "ring", width: inner + extra, height: inner + extra, transform: `translate(${-extra / 2} ${-extra / 2})` });
  const drawn = svg("g", { transform: `translate(${left} ${top})` }, heatmapLabels(frame), cells, branches, ring);
  const width = Math.max(left + size + right, Math.min(holder.clientWidth - 1, 340));
  const picture = chartSvg({ title: chosen.view.title, axis: chosen.view.title, legend: heatmapLegend(), width, height: top + size + 7 }, drawn);
  fill(holder, picture);
  fill(find("#heatmap-save"), saveChart(picture), saveRows("Distances", ["a", "b", ...distanceFields.keys()], distanceRows));
  find("#enlarge").hidden = !frame.cramped;
  moveRing();
}

function moveRing() {
  const cell = find(`#heatmap [data-pair="${chosen.pair}"]`);
  for (const axis of "xy") find("#heatmap .ring").setAttribute(axis, cell?.getAttribute(axis) ?? -1000);
}

function heatmapLegend() {
  const [low, high] = chosen.view.range.map(figure);
  const start = textWidth(low) + 3;
  const steps = Array.from({ length: 50 }, (_, at) => svg("rect", { x: start + 2 * at, y: -5, width: 2.5, height: 10, fill: rampColour(at / 49) }));
  const byChance = names.some((_, a) => names.some((_, b) => withinChance(distanceOf(chosen.view, a, b))));
  const ramp = [[svg("text", { class: "key" }, low), steps], high, start + 100];
  return byChance ? [ramp, [chanceDot(14, 0, 2.5), "within chance"]] : [ramp];
}

/** Every measure's columns, by their names in the run's tables. */
const distanceFields = new Map(
  run.views.flatMap((view) =>
    ["values", "noise", "chance", "low", "high", "p"].filter((key) => view[key]).map((key) => [key === "values" ? view.key : key, view[key]]),
  ),
);

function distanceRows() {
  const values = (a, b) => Object.fromEntries([...distanceFields].map(([field, column]) => [field, between(column, a, b)]));
  return names.flatMap((a, first) => names.slice(first + 1).map((b, step) => ({ a, b, ...values(first, first + 1 + step) })));
}

let lastStep = 0;

function stepThroughCells(event) {
  const move = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
  if (!move) return;
  event.preventDefault();
  // Browsers refuse an address that changes as fast as a held key repeats.
  if (event.repeat && event.timeStamp - lastStep < 120) return;
  lastStep = event.timeStamp;
  const moved = (places) => places.map((place, axis) => place + move[axis]);
  let places = moved(chosen.pair.map((slice) => run.order.indexOf(slice)));
  if (places[0] === places[1]) places = moved(places);
  if (!places.every((place) => place in run.order)) return;
  choose({ pair: places.map((place) => run.order[place]) });
  find("#heatmap .ring").scrollIntoView({ block: "nearest", inline: "nearest" });
}

function startHeatmap() {
  const press = choices(find("#views"), run.views.map((view) => view.label), (at) => choose({ view: run.views[at] }));
  find("#enlarge").onchange = drawHeatmap;
  find("#heatmap").onkeydown = stepThroughCells;
  watch(["view"], () => {
    press(run.views.indexOf(chosen.view));
    fill(find("#meaning"), chosen.view.meaning);
  });
  watch(["view", "width"], drawHeatmap);
  watch(["pair"], moveRing);
}
