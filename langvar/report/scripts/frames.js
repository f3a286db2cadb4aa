// What every chart has: its legend and the name of its axis inside it, and buttons that save it.

const LINE_HEIGHT = 18;

/** Entries are `[mark, label, width of the mark]`, with the mark drawn around y = 0. */
function legendRows(entries, width) {
  let [x, row] = [0, 0];
  const placed = entries.map(([mark, label, room = 18]) => {
    const text = fitted(label, width - room - 8);
    const needed = room + 5 + textWidth(text);
    if (x > 0 && x + needed > width) [x, row] = [0, row + 1];
    const entry = svg("g", { transform: `translate(${x} ${(row + 0.5) * LINE_HEIGHT})` }, mark, svg("text", { x: room + 5, class: "key" }, text));
    x += needed + 10;
    return entry;
  });
  return [placed, entries.length ? (row + 1) * LINE_HEIGHT + 4 : 0];
}

/** `title` names the saved file, and `axis` says what is drawn. The content is `height` high. */
function chartSvg({ title, axis, legend = [], width, height }, ...content) {
  const heading = axis ? LINE_HEIGHT + 2 : 0;
  const [entries, legendHeight] = legendRows(legend, width);
  const whole = heading + legendHeight + height;
  return svg(
    "svg",
    { width, height: whole, viewBox: `0 0 ${width} ${whole}`, role: "img", "aria-label": title },
    axis && svg("text", { y: LINE_HEIGHT / 2, class: "strong" }, fitted(axis, width)),
    svg("g", { transform: `translate(0 ${heading})` }, entries),
    svg("g", { transform: `translate(0 ${heading + legendHeight})` }, content),
  );
}

function chart(frame, ...content) {
  const drawn = chartSvg(frame, content);
  return html("figure", {}, drawn, saveChart(drawn));
}

/** About `wanted` round values that cover the given ones and zero. */
function axisTicks(values, wanted = 4) {
  const [low, high] = [Math.min(0, ...values), Math.max(0, ...values)];
  const rough = (high - low || 1) / wanted;
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * [1, 2, 5, 10].find((times) => times * unit >= rough);
  const first = Math.floor(low / step);
  const length = Math.max(Math.ceil(high / step) - first, 1) + 1;
  return Array.from({ length }, (_, at) => (first + at) * step);
}

/** A vertical axis for these values and the `origin`, down to `bottom`: its scale, its grid, and where that starts. */
function valueAxis(values, width, bottom, origin = 0) {
  const ticks = axisTicks(values.map((value) => value - origin), bottom > 200 ? 7 : 5).map((tick) => tick + origin);
  const written = origin ? (tick) => `${Number(tick.toFixed(6))}` : figure;
  const left = Math.max(...ticks.map((tick) => textWidth(written(tick)))) + 8;
  const [least, most] = [Math.min(origin, ...values), Math.max(origin, ...values)];
  const y = scale([least, most > least ? most : 1], bottom - 4, 10);
  const grid = ticks.filter((tick) => y(tick) > 5 && y(tick) < bottom).map((tick) => [
    svg("path", { d: `M${left} ${y(tick)}H${width}`, class: tick === origin ? "thread" : "grid" }),
    svg("text", { x: left - 6, y: y(tick), "text-anchor": "end", class: "faint" }, written(tick)),
  ]);
  return { y, grid, left };
}

const swatch = (colour, opacity) => svg("rect", { y: -5, width: 18, height: 10, fill: colour, opacity });
const border = (width, height) => svg("rect", { x: 0.5, y: 0.5, width: width - 1, height: height - 1, rx: 6, class: "grid" });
