// The picture of terms, each as every slice uses it.

const MOST_BACKGROUND_POINTS = 4000;

function termMark({ text, slice, x, y }) {
  return sliceMark(slice, x, y, { class: "point", onclick: () => openWord(text), ...tip(() => `${text} in ${names[slice]}`) });
}

function termPicture(points, terms, width) {
  const height = Math.max(Math.min(width * 0.5, 560), 380);
  const x = scale(points.map((point) => point.x), 20, width - 20);
  const y = scale(points.map((point) => point.y), height - 20, 24);
  const placed = points.map((point) => ({ ...point, x: x(point.x), y: y(point.y) }));
  const step = Math.ceil(placed.length / MOST_BACKGROUND_POINTS);
  const background = placed.filter((_, at) => at % step === 0).map((point) => svg("circle", { cx: point.x, cy: point.y, r: 2, fill: sliceColour(point.slice) }));
  const own = placed.filter((point) => terms.has(point.text));
  const ends = [0, names.length - 1].map((slice) => [sliceMark(slice, 9, 0), names[slice]]);
  const frame = { title: "Terms by slice", legend: isOneTimeline ? ends : groupLegend(), width, height };
  return chart(frame, border(width, height), svg("g", { opacity: 0.22 }, background), own.map(termMark), placedLabels(own, own, width, height));
}

function startTerms(ranking) {
  const plane = find("#plane");
  const points = toRows(ranking.points).map((point) => ({ ...point, text: ranking.rows[point.word].word }));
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
    const term = spelling(input.value.trim());
    const isUnknown = term !== "" && !known.has(term);
    fill(find(".missing", plane), isUnknown && [wordLink(term), ` is not one of the picture's ${counted(known.size, "term")}. The table above lists them.`]);
    if (!known.has(term)) return;
    terms.add(term);
    input.value = "";
    draw();
  };
  fill(find("#term-list"), [...known].map((term) => html("option", { value: term })));
  watch(["width"], draw);
}
