// What is known about a word or a pair: from the page's packs, or from the server if there is one.

const { lexicon, wordsAPack } = lists.sheets;
const sheetOf = new Map(lexicon.slice(0, lists.sheets.words).map((word, number) => [word, number]));
const isPhrase = (text) => /[\s*‐‑-]|,(?!\d)/.test(text);
const canOpen = (word) => run.isServed || sheetOf.has(word);
const isListed = (word) => sheetOf.has(word) || rankings.some((ranking) => ranking.byWord.has(word));

/** A hyphen and a space are alike. */
const plainly = (text) => folded(text).replace(/[\s‐‑–-]+/g, " ");
const unquoted = (text) => text.replace(/^[\s"'“”„‘’‚«»‹›「」([]+|[\s"'“”‘’«»‹›「」)\],;:!?]+$/gu, "") || text;
let byPlainSpelling;

/** The spelling that has a sheet, if one has. Quotation marks around the text are no part of it. */
function spelling(text) {
  if (sheetOf.has(text)) return text;
  byPlainSpelling ??= new Map([...sheetOf.keys()].reverse().map((word) => [plainly(word), word]));
  const guesses = [text, unquoted(text), unquoted(text.replace(/\.$/, "")).replace(/\.$/, "")];
  const found = guesses.flatMap((guess) => [guess, folded(guess), byPlainSpelling.get(plainly(guess))]);
  return found.find((word) => sheetOf.has(word)) ?? unquoted(text);
}

/** One word's rows of a pack's table, with their slices. */
function rowsOfWord(table, place) {
  const width = run.inSheets.length;
  const rows = [];
  let cell = 0;
  table.cell.forEach((step, at) => {
    cell += step;
    if (Math.floor(cell / width) !== place) return;
    const row = Object.entries(table).map(([key, column]) => [key, column[at]]);
    rows.push({ ...Object.fromEntries(row), slice: run.inSheets[cell % width] });
  });
  return rows;
}

/** The word's `rows` of `{slice, sentence, source}`. The packs of sentences follow their index. */
async function storedQuotes(number) {
  const first = 1 + Math.ceil(sheetOf.size / wordsAPack);
  const { starts, hasAll, areNumbered } = await unpack(first);
  const at = starts.findLastIndex((start) => start <= number);
  return { rows: at < 0 ? [] : rowsOfWord(await unpack(first + 1 + at), number - starts[at]), areAll: hasAll[number], areNumbered };
}

/**
 * `rows` has the word's row in each ranking. `uses` has `{slice, count, seen, neighbours, examples,
 * sources}` for each slice, and `course` has values in hundredths. A `lacks` says what the page left out.
 */
async function storedWord(word) {
  const number = sheetOf.get(word);
  const place = number % wordsAPack;
  const [pack, quotes] = await Promise.all([unpack(1 + Math.floor(number / wordsAPack)), storedQuotes(number)]);
  const nearest = new Map(rowsOfWord(pack.nearest, place).map((row) => [row.slice, row]));
  const uses = run.inSheets.map((slice, column) => {
    const [near, uses] = [nearest.get(slice), pack.counts?.[place][column]];
    const neighbours = near?.words.filter((at) => at >= 0).map((at) => lexicon[at]) ?? [];
    const own = quotes.rows.filter((row) => row.slice === slice);
    return { slice, count: uses, seen: near && uses - near.unseen, neighbours, examples: own.map((row) => row.sentence), sources: own.map((row) => row.source) };
  });
  const lacks = {
    slices: run.inSheets.length < slices.length,
    nearest: !lists.sheets.hasAllNearest[number],
    sentences: run.hasText && !quotes.areAll,
  };
  return { word, rows: rankings.map((ranking) => ranking.byWord.get(word)), uses, course: rowsOfWord(pack.course, place), lacks, areNumbered: quotes.areNumbered };
}

/** An answer, or else a `refusal` that says why there is none. The `query` has the token and the view. */
async function ask(path, question, query = location.search) {
  try {
    return await (await fetch(`${path}?${new URLSearchParams([...new URLSearchParams(query), ...Object.entries(question)])}`)).json();
  } catch {
    return { refusal: "The server gave no answer. See the terminal in which langvar serve was started." };
  }
}

async function servedWord(text) {
  const answer = await ask("word", { text });
  if (answer.refusal) return answer;
  const { rows, uses, course, pairs } = answer;
  return { word: answer.word, rows: rows.map((row) => toRows(row)[0]), uses: toRows(uses), course: toRows(course), pairs: pairs && toRows(pairs), senses: answer.senses, lacks: {} };
}

/** By `pairIndex`, the pairs whose tokens were read: `{pair, words}`, and more from a server. */
const readPairs = new Map();
const keepPair = (index, answer) => readPairs.set(index, { ...answer, words: answer.words && toRows(answer.words) });
lists.keyness.forEach((answer) => keepPair(pairIndex(...answer.pair), answer));
const chosenPair = () => readPairs.get(pairIndex(...chosen.pair));

/** One pair is asked for at a time, so that stepping through the heatmap queues no scans. */
function startAskingForPairs() {
  let isAsking = false;
  watch(["pair", "answered"], async () => {
    if (isAsking || chosenPair()) return;
    isAsking = true;
    const [a, b] = chosen.pair;
    keepPair(pairIndex(a, b), await ask("pair", { a: nameOf(a), b: nameOf(b) }));
    isAsking = false;
    choose({ answered: pairIndex(a, b) });
  });
}

/** A ranking's words for the chosen pair, highest first. Those of a pair that was read are all there. */
function wordsOfPair(ranking) {
  const read = chosenPair();
  if (ranking.key === "shifts" && read?.words) return read.words;
  if (read?.lists) return toRows(read.lists[rankings.indexOf(ranking)]);
  const [columns, index] = [ranking.pairs, pairIndex(...chosen.pair)];
  const range = [columns.pair.indexOf(index), columns.pair.lastIndexOf(index) + 1];
  if (range[0] < 0) return [];
  const rows = toRows(Object.fromEntries(Object.entries(columns).map(([key, column]) => [key, column.slice(...range)])));
  return rows.map((row) => ({ ...row, word: ranking.rows[row.word].word }));
}
