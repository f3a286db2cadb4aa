// How fast the language changes, and the gap between groups.

function drawOverTime() {
  document.querySelectorAll("#time .picture").forEach((holder, at) => {
    const { title, axis, band, series, origin } = run.overTime[at];
    const lines = series.map((one) => ({ ...one, ...(one.dashed ? { colour: SECOND } : timelineLook(one.label)) }));
    const frame = { title, axis, origin, width: holder.clientWidth, height: 240 };
    fill(holder, lineChart({ ...frame, series: lines, band: band === "chance" ? "Zero to the level of chance" : "95% interval" }));
  });
}

function startOverTime() {
  watch(["width"], drawOverTime);
}
