// One slice's distance to all the others.

const MOST_BARS_IN_TIME = 14;

function profileLines(view, distance, withNoise) {
  const column = (key) => (slice) => distance(slice)[key];
  const series = timelineSeries(chartedLines, view.title, { values: column("values"), low: column("low"), high: column("high") });
  const beside = (label, valueOf, look) => chartedLines.map((line) => ({ label, slices: line.slices, values: line.slices.map(valueOf), ...look }));
  if (view.chance) series.push(...beside("Level of chance", column("chance"), { colour: SECOND, dashed: true }));
  if (withNoise) series.push(...beside("Noise that was subtracted", column("noise"), { colour: GREY }));
  return series;
}

function profileBars(view, distance, withNoise, frame) {
  const rows = names.map((_, slice) => {
    const { values, chance, noise, low, high } = distance(slice);
    return { slice, value: values, tick: chance, under: withNoise ? noise : null, low, high };
  });
  if (!isOneTimeline) rows.sort((a, b) => a.value - b.value);
  const legend = [
    view.chance && [svg("path", { d: "M5-7v14", class: "whisker tick" }), "Level of chance", 8],
    view.low && [svg("path", { d: "M1-4v8m0-4h16m0-4v8", class: "whisker" }), "95% interval"],
    withNoise && [swatch(GREY), "Noise that was subtracted"],
  ];
  return barChart(rows.filter((row) => row.value != null), { ...frame, legend: legend.filter(Boolean), isRoomy: true });
}

function drawProfile(panel) {
  const [origin, view, noiseBox] = [chosen.origin, chosen[panel.key], partOf(panel, "with-noise")];
  const distance = (slice) => ({ ...distanceOf(view, origin, slice), noise: between(view.noise, origin, slice) });
  const withNoise = view.noise && find("input", noiseBox).checked;
  const [holder, title] = [partOf(panel, "profile"), `${view.title} from ${names[origin]}`];
  const frame = { title, axis: title, width: holder.clientWidth };
  partOf(panel, "origin").value = origin;
  noiseBox.hidden = !view.noise;
  const inTime = chartedLines.length > 0 && names.length > MOST_BARS_IN_TIME;
  fill(holder, inTime ? lineChart({ ...frame, series: profileLines(view, distance, withNoise), height: 380 }) : profileBars(view, distance, withNoise, frame));
}

function startProfile(panel) {
  sliceMenu(partOf(panel, "origin"), names, (origin) => choose({ origin }));
  partOf(panel, "with-noise").onchange = () => drawProfile(panel);
  watch(["origin", panel.key, "width"], () => drawProfile(panel));
}
