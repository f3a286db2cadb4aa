// Charts are drawn at the size they are shown in, so that their text is never scaled.

startHeatmap();
startPair();
startMap();
startProfile();
rankings.forEach(startRanking);
rankings.filter((ranking) => ranking.points).forEach(startTerms);
startWord();

chosen.width = find("main").clientWidth;
new ResizeObserver(() => {
  const width = find("main").clientWidth;
  if (width !== chosen.width) requestAnimationFrame(() => choose({ width }));
}).observe(find("main"));
