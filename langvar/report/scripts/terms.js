// The picture of terms, each as every slice uses it.

const MOST_BACKGROUND_POINTS = 4000;

function termLook(slice) {
  return run.times ? [0, { fill: timeColour(slice) }] : [slice, {}];
}

function termMark({ text, slice, x, y }) {
  const [group, look] = termLook(slice);
  const description = tip(() => `${text} in ${names[slice]}\n${details.get(text)?.neighbours[slice].join(", ") ?? ""}`.trim());
  return groupMark(group, x, y, { ...look, class: "point", onclick: () => openWord(text), ...description });
}

function termPicture(points, terms, width) {
  const height = Math.max(Math.min(width * 0.5, 560), 380);
  const x = scale(points.map((point) => point.x), 20, width - 20);
  const y = scale(points.map((point) => point.y), height - 20, 24);
  const placed = points.map((point) => ({ ...point, x: x(point.x), y: y(point.y) }));
  const step = Math.ceil(placed.length / MOST_BACKGROUND_POINTS);
  const background = placed.filter((_, at) => at % step === 0).map((point) => {
    const colour = run.times ? timeColour(point.slice) : run.colours[point.slice % run.colours.length];
    return svg("circle", { cx: point.x, cy: point.y, r: 2, fill: colour });
  });
  const own = placed.filter((point) => terms.has(point.text));
  const drawn = [svg("g", { opacity: 0.22 }, background), own.map(termMark), placedLabels(own, own, width, height)];
  return svg("svg", { width, height, role: "img", "aria-label": "Terms by slice" }, drawn);
}

function startTerms(ranking) {
  const plane = find("#plane");
  const points = toRows(ranking.points).map((point) => ({ ...point, text: ranking.rows[point.term].word }));
  const known = new Set(points.map((point) => point.text));
  const common = ranking.rows.filter((row) => row.common && known.has(row.word)).map((row) => row.word);
  const terms = new Set(common.slice(0, Math.min(Math.ceil(24 / names.length), 6)));
  const [input, picture] = [find("input", plane), find(".picture", plane)];

  function draw() {
    const chip = (term) => html("button", { "aria-label": `Remove ${term}`, onclick: () => remove(term) }, html("bdi", {}, term), " ×");
    fill(picture, termPicture(points, terms, picture.clientWidth));
    fill(find(".chosen", plane), [...terms].map(chip));
  }

  function remove(term) {
    terms.delete(term);
    draw();
    (find(".chosen button", plane) ?? input).focus();
  }

  input.onchange = () => {
    const term = [input.value.trim(), folded(input.value.trim())].find((spelling) => known.has(spelling));
    if (!term) return;
    terms.add(term);
    input.value = "";
    draw();
  };
  fill(find("#term-list"), [...known].map((term) => html("option", { value: term })));
  fill(find(".legend", plane), run.times ? "Light marks are early, and dark ones late." : groupLegend(names));
  watch(["width"], draw);
}
