// One slice's distance to all the others.

const MOST_BARS_IN_TIME = 14;

function drawProfile() {
  const { origin, view } = chosen;
  const from = (values) => names.map((_, slice) => between(values, origin, slice));
  const controls = controlsOf(view);
  const distance = { label: view.title, values: from(view.values), colour: BLUE };
  const chance = controls && { label: "Level of chance", values: from(controls.chance), colour: ORANGE, dashed: true };
  const withNoise = controls && find("#with-noise input").checked;
  const noise = withNoise && { label: "Noise that was subtracted", values: from(controls.noise), colour: GREY };
  const series = [distance, chance, noise].filter(Boolean);
  const [holder, title] = [find("#profile"), `Distances from ${names[origin]}`];

  find("#origin").value = origin;
  find("#with-noise").hidden = !controls;
  fill(find("#profile-key"), seriesLegend(series));
  if (run.times && names.length > MOST_BARS_IN_TIME) {
    fill(holder, lineChart(title, series, holder.clientWidth, 360));
    return;
  }
  const others = [...names.keys()].filter((slice) => distance.values[slice] != null);
  if (!run.times) others.sort((a, b) => distance.values[a] - distance.values[b]);
  if (noise) chance.values = chance.values.map((level, slice) => level + noise.values[slice]);
  fill(holder, barChart(title, others, noise ? [noise, distance] : [distance], chance));
}

function startProfile() {
  sliceMenu(find("#origin"), (origin) => choose({ origin }));
  find("#with-noise").onchange = drawProfile;
  watch(["origin", "view", "width"], drawProfile);
}
