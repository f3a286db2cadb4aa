// Building the page. Strings only ever become text nodes, so no markup in the data is read as such.

const find = (selector, within = document) => within.querySelector(selector);

function filled(node, attributes, children) {
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) node[key] = value;
    else if (key === "style") Object.entries(value).forEach((entry) => node.style.setProperty(...entry));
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

/** Text is centred on its `y` by an offset, which every program that reads SVG understands. */
function svg(tag, attributes = {}, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  return filled(node, tag === "text" ? { dy: "0.35em", ...attributes } : attributes, children);
}

/** A short name is not broken at its hyphen. */
const named = (name) => html("bdi", { class: name?.length <= 16 ? "whole" : null }, name ?? "–");
const sliceName = (slice) => named(nameOf(slice));
const note = (...children) => html("p", { class: "note" }, children);
const joined = (items, gap) => items.map((item, at) => [at > 0 && gap, item]);

function checkbox(label, onChange) {
  const box = html("input", { type: "checkbox", onchange: () => onChange(box.checked) });
  return html("label", { class: "toggle" }, box, ` ${label}`);
}

/** A column is `{title, cell, kind}`: its heading, a function of the row, and its classes. */
function table(columns, rows) {
  const line = (row) => html("tr", {}, columns.map((c) => html("td", { class: c.kind }, c.cell(row))));
  const headings = columns.map((c) => html(c.title ? "th" : "td", { class: c.kind }, c.title));
  return html("table", {}, html("thead", {}, html("tr", {}, headings)), html("tbody", {}, rows.map(line)));
}

/** Buttons of which one is pressed. Gives a function that shows which. */
function choices(holder, labels, onChoice) {
  const buttons = labels.map((label, at) => html("button", { onclick: () => onChoice(at) }, label));
  fill(holder, buttons);
  return (pressed) => buttons.forEach((button, at) => button.setAttribute("aria-pressed", at === pressed));
}

function sliceMenu(menu, labels, onChoice) {
  const order = [...labels.keys()].sort((a, b) => slices[a].place - slices[b].place);
  fill(menu, order.map((slice) => html("option", { value: slice }, labels[slice])));
  menu.onchange = () => onChoice(Number(menu.value));
}

/** Attributes that show a note beside the pointer. */
function tip(text) {
  const box = find("#tip");
  return {
    onpointerleave: () => (box.hidden = true),
    onpointermove: (event) => {
      (find("dialog[open]") ?? document.body).append(box);
      box.textContent = text(event);
      box.hidden = event.pointerType === "touch" || !box.textContent;
      box.style.left = "0";
      box.style.left = `${Math.max(Math.min(event.clientX + 12, innerWidth - box.offsetWidth - 20), 0)}px`;
      box.style.top = `${event.clientY - box.offsetHeight - 10}px`;
    },
  };
}
