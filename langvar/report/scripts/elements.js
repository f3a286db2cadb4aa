// Building the page. Strings only ever become text nodes, so no markup in the data is read as such.

const find = (selector, within = document) => within.querySelector(selector);

function filled(node, attributes, children) {
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) node[key] = value;
    else if (key === "style") Object.assign(node.style, value);
    else if (value != null) node.setAttribute(key, value);
  }
  return fill(node, children);
}

/** Replace a node's children. Lists are flattened, and null and false are left out. */
function fill(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (child != null && child !== false) node.append(child);
  }
  return node;
}

function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

const threeDigits = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const count = (value) => value.toLocaleString("en");
const figure = (value) => (value == null ? "–" : threeDigits.format(value));
const fixed = (value, digits = 2) => (value == null ? "–" : value.toFixed(digits));
const qValue = (value) => (value != null && value < 0.001 ? "<0.001" : fixed(value, 3));
const sliceName = (slice) => html("bdi", { title: sliceLabels[slice] }, sliceLabels[slice] ?? "–");
const joined = (items, gap) => items.map((item, at) => [at > 0 && gap, item]);

/** A column is `{title, cell, kind}`: its heading, a function of the row, and its classes. */
function table(columns, rows) {
  const line = (row) => html("tr", {}, columns.map((c) => html("td", { class: c.kind }, c.cell(row))));
  const headings = columns.map((c) => html(c.title ? "th" : "td", { class: c.kind }, c.title));
  return html("table", {}, html("thead", {}, html("tr", {}, headings)), html("tbody", {}, rows.map(line)));
}

/** Buttons of which one is pressed, at first the first. */
function choices(holder, labels, onChoice) {
  const press = (pressed) => {
    buttons.forEach((button, at) => button.setAttribute("aria-pressed", at === pressed));
    onChoice(pressed);
  };
  const buttons = labels.map((label, at) => html("button", { "aria-pressed": at === 0, onclick: () => press(at) }, label));
  fill(holder, buttons);
}

function sliceMenu(menu, onChoice) {
  fill(menu, names.map((name, slice) => html("option", { value: slice }, name)));
  menu.onchange = () => onChoice(Number(menu.value));
}

/** Attributes that show a note beside the pointer. */
function tip(text) {
  const note = find("#tip");
  return {
    onpointerleave: () => (note.hidden = true),
    onpointermove: (event) => {
      (find("dialog[open]") ?? document.body).append(note);
      note.textContent = text();
      note.hidden = event.pointerType === "touch";
      note.style.left = "0";
      note.style.left = `${Math.max(Math.min(event.clientX + 12, innerWidth - note.offsetWidth - 20), 0)}px`;
      note.style.top = `${event.clientY - note.offsetHeight - 10}px`;
    },
  };
}
