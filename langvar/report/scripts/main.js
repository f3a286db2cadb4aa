// Charts are drawn at the size they are shown in, so that their text is never scaled.

startAddress();
if (run.isServed) startAskingForPairs();
startHeatmap();
startPair();
if (run.hasShifts) startKeyness();
startMap();
startProfile();
startOverTime();
rankings.forEach(startRanking);
rankings.filter((ranking) => ranking.points).forEach(startTerms);
linkFindings();
startSaving();

// A mailed link leads to its pair. After a reload, the browser knows the place better.
const isReload = performance.getEntriesByType("navigation")[0]?.type === "reload";
if (chosen.pair !== START.pair && !isReload) find("#distances").scrollIntoView();
startWord();
find("main").removeAttribute("aria-busy");

chosen.width = find("main").clientWidth;
new ResizeObserver(() => {
  const width = find("main").clientWidth;
  if (width > 0 && width !== chosen.width) requestAnimationFrame(() => choose({ width }));
}).observe(find("main"));
