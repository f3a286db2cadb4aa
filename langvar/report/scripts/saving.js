// Taking things away: a figure as SVG or PNG, and a table as CSV.

const PNG_SCALE = 3;
/** Some browsers make no larger canvas. */
const MOST_PIXELS = 16e6;
/** The page has one more, which makes these right. */
const SAVED_DIGITS = 5;
const STYLED = ["fill", "stroke", "stroke-width", "font-size", "font-weight"];

function download(blob, title, ending) {
  const name = title.toLowerCase().replace(/[^\p{L}\p{M}\p{N}]+/gu, "-").replace(/^-|-$/g, "").slice(0, 80);
  const link = html("a", { href: URL.createObjectURL(blob), download: `${name || "langvar"}.${ending}` });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** The chart as a file that needs no style sheet, without the parts that only serve a pointer. */
function standalone(chart) {
  const copy = chart.cloneNode(true);
  const styled = chart.querySelectorAll("[class]");
  copy.querySelectorAll("[class]").forEach((node, at) => {
    if (node.matches(".target, .ring, .cursor")) return node.remove();
    if (node.matches(".pinned")) node.removeAttribute("transform");
    const style = getComputedStyle(styled[at]);
    for (const key of STYLED) {
      if (node.matches("text") !== key.startsWith("font") && key !== "fill") continue;
      node.setAttribute(key, style.getPropertyValue(key));
    }
    if (node.matches(".cell")) node.setAttribute("shape-rendering", "crispEdges");
    node.removeAttribute("class");
  });
  const look = { "font-family": "Helvetica, Arial, sans-serif", "font-size": 12, fill: getComputedStyle(chart).fill };
  filled(copy, look, [svg("title", {}, chart.getAttribute("aria-label")), svg("rect", { width: "100%", height: "100%", fill: "#fff" }), [...copy.children]]);
  // XML cannot hold these characters, which a corpus can.
  return new XMLSerializer().serializeToString(copy).replace(/[^\t\n\r\x20-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu, "\ufffd");
}

async function asPng(chart) {
  const [width, height] = ["width", "height"].map((key) => Number(chart.getAttribute(key)));
  const times = Math.min(PNG_SCALE, Math.sqrt(MOST_PIXELS / (width * height)));
  const image = html("img", { src: `data:image/svg+xml;charset=utf-8,${encodeURIComponent(standalone(chart))}` });
  await image.decode();
  const canvas = html("canvas", { width: Math.round(times * width), height: Math.round(times * height) });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((done) => canvas.toBlob(done));
}

/** Rows with a value for each of `fields`. A spreadsheet takes no text in it for a formula. */
function asCsv(fields, rows) {
  const cell = (value) => {
    if (typeof value === "number" && !Number.isInteger(value)) return Number(value.toPrecision(SAVED_DIGITS));
    if (typeof value !== "string") return value ?? "";
    const text = /^ *[=+\-@\t\r]/.test(value) ? `'${value}` : value;
    return /[",;\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  };
  const lines = [fields, ...rows.map((row) => fields.map((field) => row[field]))];
  // Without the mark at its start, Excel does not read it as UTF-8.
  return new Blob(["\ufeff", ...lines.map((line) => `${line.map(cell).join(",")}\r\n`)], { type: "text/csv" });
}

/** `makers` has, for each ending, a function that gives the file. */
function saveButtons(title, makers) {
  const buttons = Object.entries(makers).map(([ending, make]) => {
    const [label, onclick] = [ending.toUpperCase(), async () => download(await make(), title, ending)];
    return html("button", { "aria-label": `Save as ${label}: ${title}`, onclick }, label);
  });
  return html("div", { class: "save" }, "Save as", buttons);
}

/** Fields that no row has are left out. */
const csvOf = (fields, rows) => asCsv(fields.filter((field) => rows.some((row) => row[field] != null)), rows);

/** `getRows` gives the chart's values, if it has any to save, and is called only then. */
function saveChart(chart, getRows) {
  const makers = { svg: () => new Blob([standalone(chart)], { type: "image/svg+xml" }), png: () => asPng(chart) };
  if (getRows) makers.csv = (rows = getRows()) => csvOf(Object.keys(rows[0] ?? {}), rows);
  return saveButtons(chart.getAttribute("aria-label"), makers);
}

const saveRows = (title, fields, getRows) => saveButtons(title, { csv: () => csvOf(fields, getRows()) });

/** For the tables that the page comes with. */
function startSaving() {
  for (const written of document.querySelectorAll("table[data-save]")) {
    const value = (cell) => (cell.matches(".number") ? parseFloat(cell.textContent.replaceAll(",", "")) : cell.textContent);
    const fields = [...written.rows[0].cells].map((cell) => cell.textContent);
    const rows = [...written.tBodies[0].rows].map((row) => fields.map((field, at) => [field, value(row.cells[at])]));
    const known = rows.map((row) => Object.fromEntries(row.filter(([, cell]) => !Number.isNaN(cell))));
    (written.closest(".scroll") ?? written).after(saveRows(written.dataset.save, fields, () => known));
  }
}
