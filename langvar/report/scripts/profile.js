// One slice's distance to all the others.

const MOST_BARS_IN_TIME = 14;

function profileLines(distance, withNoise) {
  const column = (key) => (slice) => distance(slice)[key];
  const series = timelineSeries(chartedLines, chosen.view.title, { values: column("values"), low: column("low"), high: column("high") });
  const beside = (label, valueOf, look) => chartedLines.map((line) => ({ label, slices: line.slices, values: line.slices.map(valueOf), ...look }));
  if (chosen.view.chance) series.push(...beside("Level of chance", column("chance"), { colour: SECOND, dashed: true }));
  if (withNoise) series.push(...beside("Noise that was subtracted", column("noise"), { colour: GREY }));
  return series;
}

function profileBars(distance, withNoise, frame) {
  const rows = names.map((_, slice) => {
    const { values, chance, noise, low, high } = distance(slice);
    return { slice, value: values, tick: chance, under: withNoise ? noise : null, low, high };
  });
  if (!isOneTimeline) rows.sort((a, b) => a.value - b.value);
  const legend = [
    chosen.view.chance && [svg("path", { d: "M5-7v14", class: "whisker tick" }), "Level of chance", 8],
    chosen.view.low && [svg("path", { d: "M1-4v8m0-4h16m0-4v8", class: "whisker" }), "95% interval"],
    withNoise && [swatch(GREY), "Noise that was subtracted"],
  ];
  return barChart(rows.filter((row) => row.value != null), { ...frame, legend: legend.filter(Boolean), isRoomy: true });
}

function drawProfile() {
  const { origin, view } = chosen;
  const distance = (slice) => ({ ...distanceOf(view, origin, slice), noise: between(view.noise, origin, slice) });
  const withNoise = view.noise && find("#with-noise input").checked;
  const [holder, title] = [find("#profile"), `${view.title} from ${names[origin]}`];
  const frame = { title, axis: title, width: holder.clientWidth };
  find("#origin").value = origin;
  find("#with-noise").hidden = !view.noise;
  const inTime = chartedLines.length > 0 && names.length > MOST_BARS_IN_TIME;
  fill(holder, inTime ? lineChart({ ...frame, series: profileLines(distance, withNoise), height: 380 }) : profileBars(distance, withNoise, frame));
}

function startProfile() {
  sliceMenu(find("#origin"), names, (origin) => choose({ origin }));
  find("#with-noise").onchange = drawProfile;
  watch(["origin", "view", "width"], drawProfile);
}
