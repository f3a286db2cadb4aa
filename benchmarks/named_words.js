// Notes every word that the findings or a pair names, and the slices that its sheet quotes.
// See browsing.unquoted_words.

const [done] = arguments;
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
/** By word, the slices named beside it. A word of the findings must be quoted wherever it is used. */
const named = new Map();
const inFindings = new Set(all(".findings a").map((link) => link.textContent));
const name = (word, slices) => named.set(word, new Set([...(named.get(word) ?? []), ...slices]));

function choose(menu, at) {
  menu.selectedIndex = at;
  menu.dispatchEvent(new Event("change"));
}

async function readPairs() {
  const [first, second] = all("#pair select");
  const names = all("option", first).map((option) => option.textContent);
  for (let a = 0; a < names.length; a++) {
    for (let b = a + 1; b < names.length; b++) {
      if (first.selectedIndex !== a) choose(first, a);
      choose(second, b);
      for (const link of all(".pair td a, #keyness td a")) name(link.textContent, [names[a], names[b]]);
    }
    await settled();
  }
}

async function check() {
  inFindings.forEach((word) => name(word, []));
  await readPairs();
  // Drawing the page behind each sheet would take most of the time.
  all("main")[0].hidden = true;
  const [lacking, counts] = [[], { words: named.size, uses: 0 }];
  for (const [word, slices] of named) {
    history.replaceState(null, "", `#${new URLSearchParams({ word })}`);
    dispatchEvent(new Event("popstate"));
    await settled();
    all("#word .toggle").find((label) => /Show all/.test(label.textContent))?.click();
    const rows = all("#word .usage").map((row) => ({ row, slice: row.querySelector("b").textContent }));
    if (inFindings.has(word)) rows.forEach(({ row, slice }) => /Not used/.test(row.firstChild.textContent) || slices.add(slice));
    const quoted = new Set(rows.filter(({ row }) => row.querySelector("blockquote:has(mark)")).map(({ slice }) => slice));
    lacking.push(...[...slices].filter((slice) => !quoted.has(slice)).map((slice) => `${word} in ${slice}`));
    counts.uses += slices.size;
  }
  all("main")[0].hidden = false;
  all("#word form button")[0].click();
  await settled();
  return { ...counts, lacking };
}

check().then(done, (error) => done(error.stack));
