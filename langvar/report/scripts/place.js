// What a reload brings back beside the address: where the reader was, and what was typed or ticked.

const PLACE = `langvar ${location.pathname}${location.search}`;
const isReturn = ["reload", "back_forward"].includes(performance.getEntriesByType("navigation")[0]?.type);

/** A browser may forbid a page to store anything. */
function ifAllowed(action) {
  try {
    return action();
  } catch {
    return null;
  }
}

const recalled = (isReturn && ifAllowed(() => JSON.parse(sessionStorage.getItem(PLACE)))) || {};
const remembered = new Map();

/** Keeps what `get` gives when the page is left. Gives what was kept the last time, if anything. */
function remember(key, get) {
  remembered.set(key, get);
  return recalled[key];
}

/** Before anything is drawn, since that depends on the controls. */
function recallControls() {
  document.querySelectorAll("main :is([type=checkbox], [type=search], details)").forEach((control, at) => {
    const property = { checkbox: "checked", search: "value" }[control.type] ?? "open";
    control[property] = remember(`control ${at}`, () => control[property]) ?? control[property];
  });
  addEventListener("pagehide", () => {
    const place = Object.fromEntries([...remembered].map(([key, get]) => [key, get()]));
    ifAllowed(() => sessionStorage.setItem(PLACE, JSON.stringify(place)));
  });
}

/** The browser would scroll before the charts and the tables have their heights. */
function recallScrolling() {
  history.scrollRestoration = "manual";
  const top = remember("top", () => scrollY);
  if (top != null) scrollTo(0, top);
  return top != null;
}

/** Paper has no way to unfold anything. */
function unfoldForPrinting() {
  let folded = [];
  addEventListener("beforeprint", () => (folded = [...document.querySelectorAll("details.messages:not([open])")]).forEach((one) => (one.open = true)));
  addEventListener("afterprint", () => folded.forEach((one) => (one.open = false)));
}
