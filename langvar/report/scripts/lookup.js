// What is known about a word or a pair: from the page's packs, or from the server if there is one.

const { lexicon, wordsAPack } = lists.sheets;
const sheetOf = new Map(lexicon.slice(0, lists.sheets.words).map((word, number) => [word, number]));
const isPhrase = (text) => /[\s*,-]/.test(text);
const canOpen = (word) => run.isServed || sheetOf.has(word);

/** The spelling that has a sheet, if one has. */
function spelling(text) {
  const plainly = (word) => folded(word).replace(/[\s‐‑-]+/g, " ");
  const wanted = plainly(text);
  return [text, wanted].find((word) => sheetOf.has(word)) ?? [...sheetOf.keys()].find((word) => plainly(word) === wanted) ?? text;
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

/**
 * `rows` has the word's row in each ranking. `uses` has `{slice, count, seen, neighbours, examples}`
 * for each slice, and `course` has values in hundredths. A `lacks` says what the page left out.
 */
async function storedWord(word) {
  const number = sheetOf.get(word);
  const [place, quoted] = [number % wordsAPack, lists.sheets.packOfSentences[number]];
  const pack = await unpack(1 + Math.floor(number / wordsAPack));
  const sentences = quoted < 0 ? {} : (await unpack(1 + quoted))[number];
  const nearest = new Map(rowsOfWord(pack.nearest, place).map((row) => [row.slice, row]));
  const uses = run.inSheets.map((slice, column) => {
    const [near, uses] = [nearest.get(slice), pack.counts?.[place][column]];
    const neighbours = near?.words.filter((at) => at >= 0).map((at) => lexicon[at]) ?? [];
    return { slice, count: uses, seen: near && uses - near.unseen, neighbours, examples: sentences[column] ?? [] };
  });
  const lacks = {
    slices: run.inSheets.length < slices.length,
    nearest: !lists.sheets.hasAllNearest[number],
    sentences: run.hasText && !lists.sheets.hasAllSentences[number],
  };
  return { word, rows: rankings.map((ranking) => ranking.byWord.get(word)), uses, course: rowsOfWord(pack.course, place), lacks };
}

/** An answer, or else a `refusal` that says why there is none. */
async function ask(path, question) {
  const token = new URLSearchParams(location.search).get("token");
  try {
    return await (await fetch(`${path}?${new URLSearchParams({ ...question, token })}`)).json();
  } catch {
    return { refusal: "The server gave no answer. See the terminal in which langvar serve was started." };
  }
}

async function servedWord(text) {
  const answer = await ask("word", { text });
  if (answer.refusal) return answer;
  const { rows, uses, course, pairs } = answer;
  return { word: answer.word, rows: rows.map((row) => toRows(row)[0]), uses: toRows(uses), course: toRows(course), pairs: pairs && toRows(pairs), senses: answer.senses ?? undefined, lacks: {} };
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
