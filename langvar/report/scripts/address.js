// The address holds what the reader has chosen, as in #word=freedom&a=1950s&b=2010s&measure=shift.

function addressOf({ view, pair, origin, word, inPair }) {
  const hasPair = inPair || pair !== START.pair;
  const parts = {
    word,
    a: hasPair ? nameOf(pair[0]) : null,
    b: hasPair ? nameOf(pair[1]) : null,
    // The word was opened from elsewhere, so its sheet does not start with the pair.
    slices: word != null && hasPair && !inPair ? "all" : null,
    measure: view === START.view ? null : view.key,
    from: origin === START.origin ? null : nameOf(origin),
  };
  const address = new URL(location);
  address.hash = new URLSearchParams(Object.entries(parts).filter(([, value]) => value != null));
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
  const found = {
    view: run.views[numberOf("measure", run.views.map((view) => view.key), "measure") ?? 0],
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

/** Opening a sheet is a step in the browser's history, so that Back closes it. */
function openWord(word, inPair = false) {
  if (chosen.word == null) history.pushState({ opensSheet: true }, "", addressOf({ ...chosen, word, inPair }));
  choose({ word, inPair });
}

function closeWord() {
  if (history.state?.opensSheet) history.back();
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
  if (chosen.word != null && !history.state?.opensSheet) {
    history.replaceState(null, "", addressOf({ ...chosen, word: null, inPair: false }));
    history.pushState({ opensSheet: true }, "", addressOf(chosen));
  }
  const keys = Object.keys(START);
  watchers.push([keys, () => location.href === addressOf(chosen) || history.replaceState(history.state, "", addressOf(chosen))]);
  addEventListener("popstate", () => {
    const found = readAddress();
    const differs = (key) => (key === "pair" ? `${found.pair}` !== `${chosen.pair}` : found[key] !== chosen[key]);
    choose(Object.fromEntries(keys.filter(differs).map((key) => [key, found[key]])));
  });
  // A link to a section would replace the address.
  for (const link of document.querySelectorAll("nav a")) {
    link.onclick = (event) => {
      event.preventDefault();
      Object.assign(find(link.hash), { tabIndex: -1 }).focus({ preventScroll: true });
      find(link.hash).scrollIntoView();
    };
  }
}
