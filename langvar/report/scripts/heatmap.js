// The heatmap of distances, with its dendrogram.

const LABEL_HEIGHT = 13;

/** The slices that have this distance, in the heatmap's order. */
const orderOf = (view) => (view.order ??= run.order.filter((a) => run.order.some((b) => between(view.values, a, b) != null)));

function heatmapFrame(order, hasBranches, width, enlarged) {
  const widest = Math.max(...order.map((slice) => textWidth(names[slice])));
  const left = Math.min(widest, width * 0.26, 170) + 8;
  const right = hasBranches ? Math.min(width * 0.1, 70) : 7;
  const fitting = Math.min((width - left - right) / order.length, order.length > 2 ? 90 : 130);
  const side = enlarged ? Math.max(fitting, LABEL_HEIGHT) : fitting;
  const upright = widest < side - 2 || side >= 100;
  const step = (isOneTimeline ? [1, 5, 10, 20, 50] : [1, 2, 3, 5, 10]).find((every) => every * side >= LABEL_HEIGHT - 0.01) ?? 50;
  return { left, right, side, upright, step, top: upright ? 22 : left, size: side * order.length, cramped: fitting < LABEL_HEIGHT };
}

/** Those of the rows, those of the columns, and the corner between, each on a white ground. */
function heatmapLabels(order, { left, top, side, size, upright, step }) {
  const own = order.map((slice) => names[slice]);
  const areYears = /^\d{4}$/.test(own[0]) && own.at(-1) - own[0] === own.length - 1;
  const labelled = own.map((name, place) => ({ name, middle: (place + 0.5) * side })).filter(({ name }, place) => !((areYears ? name : place) % step));
  const above = (middle) => (upright ? { x: middle, y: -11, "text-anchor": "middle" } : { transform: `translate(${middle} -6) rotate(-90)` });
  const ground = (x, y, width, height) => svg("rect", { x, y, width, height, fill: "#fff" });
  return [
    [ground(-left, 0, left - 3, size), labelled.map(({ name, middle }) => svg("text", { x: -6, y: middle, "text-anchor": "end" }, fitted(name, left - 7)))],
    [ground(0, -top, size, top - 3), labelled.map(({ name, middle }) => svg("text", above(middle), fitted(name, upright ? side - 2 : left - 7)))],
    [ground(-left, -top, left - 6, top - 6)],
  ].map((parts) => svg("g", { class: "pinned" }, parts));
}

/** Keeps the labels at the edges of a heatmap that is scrolled. */
function pinLabels(holder) {
  const labels = holder.querySelectorAll(".pinned");
  const origin = labels[0].parentNode.getCTM().f;
  const [x, y] = [holder.scrollLeft, Math.max(holder.scrollTop - origin - labels[1].firstChild.y.baseVal.value, 0)];
  [[x, 0], [0, y], [x, y]].forEach((moved, at) => labels[at].setAttribute("transform", `translate(${moved})`));
}

function heatmapCell(view, a, b, box) {
  const { values, range: [low, high], title } = view;
  const value = between(values, a, b);
  if (a === b) return svg("rect", { ...box, fill: "#eceef2" });
  const share = (value - low) / (high - low || 1);
  const byChance = withinChance(view, distanceOf(view, a, b));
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

function drawHeatmap(panel) {
  const [holder, enlarge, view] = [partOf(panel, "heatmap"), partOf(panel, "enlarge"), chosen[panel.key]];
  const [order, isEnlarged] = [orderOf(view), find("input", enlarge).checked];
  const hasBranches = run.branches.length > 0 && !panel.isAnchor && order.length === names.length;
  const frame = heatmapFrame(order, hasBranches, holder.offsetWidth - 1, isEnlarged);
  const { left, right, top, side, size } = frame;
  const inner = side - (side > 14 ? 1.5 : 0);
  const cells = order.map((a, row) =>
    order.map((b, column) => heatmapCell(view, a, b, { x: column * side, y: row * side, width: inner, height: inner })),
  );
  const branches = hasBranches && run.branches.map((points) => {
    const placed = points.map(([place, height]) => [size + 3 + height * (right - 5), (place + 0.5) * side]);
    return svg("polyline", { points: placed.join(" "), class: "thread branch" });
  });
  const extra = Math.max(12 - inner, 0);
  const ring = svg("rect", { class: "ring", width: inner + extra, height: inner + extra, transform: `translate(${-extra / 2} ${-extra / 2})` });
  const drawn = svg("g", { transform: `translate(${left} ${top})` }, cells, branches, ring, heatmapLabels(order, frame));
  const width = Math.max(left + size + right, Math.min(holder.offsetWidth - 1, 340));
  const picture = chartSvg({ title: view.title, axis: view.title, legend: heatmapLegend(view), width, height: top + size + 7 }, drawn);
  fill(holder, picture).classList.toggle("enlarged", isEnlarged && frame.cramped);
  // A cell that the arrow keys reach must not end up under the labels.
  holder.style.setProperty("scroll-padding", `${top}px 0 0 ${left}px`);
  fill(partOf(panel, "heatmap-save"), saveChart(picture), saveRows("Distances", ["a", "b", ...distanceFields.keys()], distanceRows));
  enlarge.hidden = !frame.cramped;
  moveRing(holder);
  if (isEnlarged) pinLabels(holder);
}

function moveRing(holder) {
  const cell = find(`[data-pair="${chosen.pair}"]`, holder);
  for (const axis of "xy") find(".ring", holder).setAttribute(axis, cell?.getAttribute(axis) ?? -1000);
}

function heatmapLegend(view) {
  const [low, high] = view.range.map(figure);
  const start = textWidth(low) + 3;
  const steps = Array.from({ length: 50 }, (_, at) => svg("rect", { x: start + 2 * at, y: -5, width: 2.5, height: 10, fill: rampColour(at / 49) }));
  const byChance = names.some((_, a) => names.some((_, b) => withinChance(view, distanceOf(view, a, b))));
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

function stepThroughCells(event, order) {
  const move = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
  if (!move || event.altKey || event.metaKey) return;
  event.preventDefault();
  // Browsers refuse an address that changes as fast as a held key repeats.
  if (event.repeat && event.timeStamp - lastStep < 120) return;
  lastStep = event.timeStamp;
  const moved = (places) => places.map((place, axis) => place + move[axis]);
  let places = moved(chosen.pair.map((slice) => Math.max(order.indexOf(slice), 0)));
  if (places[0] === places[1]) places = moved(places);
  if (!places.every((place) => place in order)) return;
  choose({ pair: places.map((place) => order[place]) });
  find(".ring", event.currentTarget).scrollIntoView({ block: "nearest", inline: "nearest" });
}

function startHeatmap(panel) {
  const [{ key, views }, holder] = [panel, partOf(panel, "heatmap")];
  const press = choices(partOf(panel, "views"), views.map((view) => view.label), (at) => choose({ [key]: views[at] }));
  partOf(panel, "views").hidden = views.length < 2;
  partOf(panel, "enlarge").onchange = () => drawHeatmap(panel);
  holder.onkeydown = (event) => stepThroughCells(event, orderOf(chosen[key]));
  holder.onscroll = () => pinLabels(holder);
  watch([key], () => {
    press(views.indexOf(chosen[key]));
    fill(partOf(panel, "meaning"), chosen[key].meaning);
  });
  watch([key, "width"], () => drawHeatmap(panel));
  watch(["pair"], () => moveRing(holder));
}
