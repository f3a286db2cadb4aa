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
  return [note(`This file has no room for all the ${parts.join(" or ")} of this word.`), forTheRest("For the rest", "explain", [word])];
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
    standings(known),
    html("div", { class: "columns" }, wordCharts(known).map(chartHolder)),
    sensesPart(known, chartHolder),
    others.length > 0 && [
      html("h3", {}, "Nearest words", hasExamples && " and typical sentences", chosen.inPair ? " in the other slices" : " in each slice"),
      usageList(others, known),
    ],
    hasExamples && known.areNumbered && note("Documents and files have numbers here, since their names could tell who wrote them."),
    saveUsage(known),
    html("div", { class: "left-out" }, leftOut(known)),
  );
  charts.forEach((draw, holder) => fill(holder, draw(holder.clientWidth)));
}

/** What the sheet shows now, and the number of the latest request, which outdates those before. */
let [shownWord, latestRequest] = [null, 0];

/** `top` is how far down the reader was in this sheet before. */
async function showWord(top) {
  const request = ++latestRequest;
  shownWord = null;
  if (chosen.word == null) return sheet.close();
  const [word, body] = [spelling(chosen.word), find("#word-body")];

  function show(known) {
    if (request !== latestRequest) return;
    const isFirst = shownWord == null;
    drawSheet((shownWord = known));
    if (isFirst) sheet.scrollTop = top ?? 0;
  }

  fill(find("#word-title"), word);
  fill(body, !sheetOf.has(word) && (run.isServed ? note("Reading the run…") : absence(word)));
  find("#word-pair").hidden = !canOpen(word) || (slices.length < 3 && !chosen.inPair);
  sheet.setAttribute("aria-busy", true);
  if (!sheet.open) sheet.showModal();
  // Not the button that closes it, since Space is for scrolling.
  find("#word-title").focus();
  if (sheetOf.has(word)) show(await storedWord(word));
  if (run.isServed) {
    const answer = await servedWord(word);
    if (!answer.refusal) show(answer);
    else if (request === latestRequest) fill(find(".left-out", body) ?? body, html("p", { class: "absence" }, answer.refusal));
  }
  if (request === latestRequest) sheet.removeAttribute("aria-busy");
}

/** A click beside the sheet closes it. The end of a drag, or of a double click on a word, is none. */
function closeOnClicksBeside() {
  let [startedBeside, startedInSheet] = [false, false];
  addEventListener("mousedown", (event) => {
    startedBeside = event.target === sheet && event.clientX < sheet.getBoundingClientRect().left;
    if (event.detail < 2) startedInSheet = sheet.open && !event.target.closest("a");
    else if (sheet.open && !startedInSheet) event.preventDefault();
  });
  const onClick = (event) => {
    if (event.detail > 1 && !startedInSheet) {
      event.preventDefault();
      event.stopPropagation();
    } else if (event.target === sheet && startedBeside) sheet.close();
  };
  sheet.addEventListener("click", onClick, true);
}

function startWord() {
  closeOnClicksBeside();
  sheet.addEventListener("close", () => {
    document.body.append(Object.assign(find("#tip"), { hidden: true }));
    if (!sheet.open && chosen.word != null) closeWord();
  });
  find("#look-up").addEventListener("submit", (event) => {
    event.preventDefault();
    const text = find("#look-up input").value.trim();
    if (text) openWord(spelling(text));
  });
  const compare = find("#word-pair input");
  compare.onchange = () => choose({ inPair: compare.checked });
  pairMenus(find("#word-pair"), { inPair: true });
  watch(["inPair"], () => (compare.checked = chosen.inPair));
  const reloadedAt = [remember("sheet", () => sheet.scrollTop)];
  watch(["word"], () => showWord(reloadedAt.pop() ?? history.state?.top));
  watch(["width", "answered", "pair", "inPair"], () => shownWord && drawSheet(shownWord));
}
