// The address holds what the reader has chosen, as in #word=freedom&a=1950s&b=2010s&measure=shift.

function addressOf({ pair, origin, word, inPair, ...views }) {
  const hasPair = inPair || pair !== START.pair;
  const parts = {
    word,
    a: hasPair ? nameOf(pair[0]) : null,
    b: hasPair ? nameOf(pair[1]) : null,
    // The word was opened from elsewhere, so its sheet does not start with the pair.
    slices: word != null && hasPair && !inPair ? "all" : null,
    from: origin === START.origin ? null : nameOf(origin),
  };
  const address = new URL(location);
  const measures = panels.filter(({ key }) => views[key] !== START[key]).map(({ key }) => ["measure", views[key].key]);
  address.hash = new URLSearchParams([...Object.entries(parts).filter(([, value]) => value != null), ...measures]);
  return address.href;
}

/** The choices in the address. It says what this page does not have. */
function readAddress() {
  const parts = new URLSearchParams(location.hash.slice(1));
  const unknown = [];
  const numberOf = (key, known, noun) => {
    const number = known.indexOf(parts.get(key));
    if (number < 0 && parts.has(key)) unknown.push(`${noun} “${parts.get(key)}”`);
    return number < 0 ? null : number;
  };
  const pair = ["a", "b"].map((key) => numberOf(key, pairable, "slice"));
  const hasPair = !pair.includes(null) && pair[0] !== pair[1];
  const word = parts.get("word")?.trim() || null;
  const measures = parts.getAll("measure");
  unknown.push(...measures.filter((key) => !run.views.some((view) => view.key === key)).map((key) => `measure “${key}”`));
  const found = {
    ...Object.fromEntries(panels.map(({ key, views }) => [key, views.find((view) => measures.includes(view.key)) ?? views[0]])),
    pair: hasPair ? pair : START.pair,
    origin: numberOf("from", names, "slice") ?? START.origin,
    word,
    inPair: word != null && hasPair && !parts.has("slices"),
  };
  fill(find("#unknown"), `The link names the ${unknown.join(" and the ")}, which this page's charts do not have.`).hidden = !unknown.length;
  return found;
}

/** The slices of which a pair can be chosen. */
const pairable = run.isServed ? run.slices.name : names;

/** Browsers keep only about 50 steps of history, and closing a sheet goes back over all of its own. */
const MOST_STEPS = 30;
const sheetSteps = () => history.state?.steps ?? 0;

/** Each word is a step in the browser's history, so that Back leads to the one before, or closes the sheet. */
function openWord(word, inPair = false) {
  if (word === chosen.word) return;
  if (sheetSteps() < MOST_STEPS) {
    history.replaceState({ ...history.state, top: find("#word").scrollTop }, "");
    history.pushState({ steps: sheetSteps() + 1 }, "", addressOf({ ...chosen, word, inPair }));
  }
  choose({ word, inPair });
}

function closeWord() {
  if (sheetSteps()) history.go(-sheetSteps());
  else choose({ word: null, inPair: false });
}

function wordLink(word, inPair = false) {
  const follow = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    openWord(word, inPair);
  };
  const href = new URL(addressOf({ ...START, pair: inPair ? chosen.pair : START.pair, word, inPair })).hash;
  return html("a", { class: "word", href, onclick: follow }, word);
}

function startAddress() {
  Object.assign(chosen, readAddress());
  if (chosen.word != null && !sheetSteps()) {
    history.replaceState(null, "", addressOf({ ...chosen, word: null, inPair: false }));
    history.pushState({ steps: 1 }, "", addressOf(chosen));
  }
  const keys = Object.keys(START);
  watchers.push([keys, () => location.href === addressOf(chosen) || history.replaceState(history.state, "", addressOf(chosen))]);
  addEventListener("popstate", () => {
    const found = readAddress();
    const differs = (key) => (key === "pair" ? `${found.pair}` !== `${chosen.pair}` : found[key] !== chosen[key]);
    choose(Object.fromEntries(keys.filter(differs).map((key) => [key, found[key]])));
  });
  // A link to a section would replace the address.
  for (const link of document.querySelectorAll('nav a, a[href="#glossary"]')) {
    link.onclick = (event) => {
      event.preventDefault();
      Object.assign(find(link.hash), { tabIndex: -1 }).focus({ preventScroll: true });
      find(link.hash).scrollIntoView();
    };
  }
}
