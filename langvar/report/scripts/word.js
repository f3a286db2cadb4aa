// One word's sheet.

const sheet = find("#word");

function pairPart(known) {
  const own = (slice) => known.uses.find((use) => use.slice === slice);
  const rows = [...chosen.pair].sort((a, b) => slices[a].place - slices[b].place).map(own).filter(Boolean);
  return html("div", { id: "in-pair" }, html("h3", {}, "In ", named(pairTitle())), standingInPair(known), rows.map((use) => usageRow(use, known)));
}

function leftOut({ word, lacks }) {
  const parts = [lacks.slices && "slices", lacks.nearest && "nearest words", lacks.sentences && "sentences"].filter(Boolean);
  if (!parts.length) return null;
  if (run.isServed) return note("Reading the rest from the run…");
  return [note(`This file has no room for all the ${parts.join(" or ")} of this word. For the rest${whereToRun()}`), command("explain", [word])];
}

function drawSheet(known) {
  const others = known.uses.filter((use) => !chosen.inPair || !chosen.pair.includes(use.slice));
  const hasExamples = known.uses.some((use) => use.examples.length);
  const charts = new Map();
  const chartHolder = (draw) => [...charts.set(html("div"), draw).keys()].at(-1);
  fill(find("#word-title"), known.word);
  fill(
    find("#word-body"),
    chosen.inPair && [pairPart(known), html("h3", {}, `Over all ${count(slices.length)} slices`)],
    rankings.map((ranking, at) => (known.rows[at] || (ranking.noun === "phrase") === isPhrase(known.word)) && standing(ranking, known.rows[at])),
    html("div", { class: "columns" }, wordCharts(known).map(chartHolder)),
    sensesPart(known, chartHolder),
    others.length > 0 && [
      html("h3", {}, "Nearest words", hasExamples && " and typical sentences", chosen.inPair ? " in the other slices" : " in each slice"),
      usageList(others, known),
    ],
    saveUsage(known),
    html("div", { class: "left-out" }, leftOut(known)),
  );
  charts.forEach((draw, holder) => fill(holder, draw(holder.clientWidth)));
}

/** What the sheet shows now, and the number of the latest request, which outdates those before. */
let [shownWord, latestRequest] = [null, 0];

async function showWord() {
  const request = ++latestRequest;
  shownWord = null;
  if (chosen.word == null) return sheet.close();
  const [word, body] = [spelling(chosen.word), find("#word-body")];
  const show = (known) => request === latestRequest && drawSheet((shownWord = known));
  fill(find("#word-title"), word);
  fill(body, !sheetOf.has(word) && (run.isServed ? note("Reading the run…") : absence(word)));
  sheet.setAttribute("aria-busy", true);
  if (!sheet.open) sheet.showModal();
  sheet.scrollTop = 0;
  find("form button", sheet).focus();
  const stored = sheetOf.has(word) ? await storedWord(word) : null;
  if (stored) show(stored);
  if (run.isServed && (!stored || (run.hasShifts && !storedSenses.has(word)) || isPhrase(word) || Object.values(stored.lacks).includes(true) || !stored.rows.some(Boolean))) {
    const answer = await servedWord(word);
    if (!answer.refusal) show(answer);
    else if (request === latestRequest) fill(find(".left-out", body) ?? body, html("p", { class: "absence" }, answer.refusal));
  }
  if (request === latestRequest) sheet.removeAttribute("aria-busy");
}

function startWord() {
  sheet.addEventListener("click", (event) => event.target === sheet && sheet.close());
  sheet.addEventListener("close", () => {
    document.body.append(Object.assign(find("#tip"), { hidden: true }));
    if (!sheet.open && chosen.word != null) closeWord();
  });
  find("#look-up").addEventListener("submit", (event) => {
    event.preventDefault();
    const text = find("#look-up input").value.trim();
    if (text) openWord(spelling(text));
  });
  watch(["word", "inPair"], showWord);
  watch(["width", "answered", "pair"], () => shownWord && drawSheet(shownWord));
}
