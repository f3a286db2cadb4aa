// Opens words as a reader would, and notes what each sheet shows. See browsing.open_words.

const [wanted, pairs, done] = arguments;
const all = (selector) => [...document.querySelectorAll(selector)];
const has = (selector) => all(`#word ${selector}`).length;
const opened = [];

async function open(link, word, list) {
  if (!link) return opened.push({ word, list });
  link.scrollIntoView();
  const started = performance.now();
  link.click();
  await settled();
  opened.push({
    word,
    list,
    milliseconds: performance.now() - started,
    shown: true,
    frequency: has('svg[aria-label^="Frequency"]'),
    course: has('svg:not([aria-label^="Frequency"], [aria-label^="Sense"])'),
    nearest: has(".neighbours"),
    sentences: has("blockquote"),
    pair: has("#in-pair .neighbours") === 2 && has("#in-pair .standing") > 0,
    garbled: /NaN|>-0[.]0+</.test(all("#word svg, #word .standing b").map((node) => node.outerHTML).join()),
  });
  all("#word form button")[0].click();
  await settled();
}

async function openAll() {
  for (const link of all(".findings a").slice(0, wanted.length / 4)) await open(link, link.textContent, "findings");
  for (const [list, word] of wanted) {
    const [search] = all(`#${list} [type=search]`);
    search.value = word;
    search.dispatchEvent(new Event("input"));
    await open(all(`#${list} .rows a`).find((link) => link.textContent === word), word, list);
  }
  for (const share of pairs) {
    const cells = all("#heatmap .cell");
    // A pair within chance may list no word.
    for (const cell of cells.slice(Math.floor(share * cells.length)).concat(cells).slice(0, 30)) {
      cell.dispatchEvent(new Event("click"));
      if (all(".pair td a").length) break;
    }
    for (const link of all(".pair td a").filter((_, at) => at % 7 === 0)) await open(link, link.textContent, "pair");
  }
}

openAll().then(() => done(opened), (error) => done(error.stack));
