// Charts are drawn at the size they are shown in, so that their text is never scaled.

startHeatmap();
startPair();
startMap();
startProfile();
rankings.forEach(startRanking);
if (run.termPoints) startTerms();
startWord();

chosen.width = find("main").clientWidth;
new ResizeObserver(() => {
  const width = find("main").clientWidth;
  if (width !== chosen.width) requestAnimationFrame(() => choose({ width }));
}).observe(find("main"));
