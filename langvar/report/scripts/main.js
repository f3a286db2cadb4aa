// Charts are drawn at the size they are shown in, so that their text is never scaled.

recallControls();
startAddress();
if (run.isServed) startAskingForPairs();
if (find("#regrouping")) startRegrouping();
panels.forEach((panel) => [startHeatmap, startPair, startProfile].forEach((start) => start(panel)));
if (run.hasShifts) startKeyness();
startMap();
startOverTime();
rankings.forEach(startRanking);
rankings.filter((ranking) => ranking.points).forEach(startTerms);
linkFindings();
startSaving();
unfoldForPrinting();
document.querySelectorAll(".for-owner").forEach((advice) => (advice.hidden = !isWithRun));

// A mailed link leads to its pair or its measure.
const linked = chosen.anchorView !== START.anchorView ? "#anchor" : chosen.pair !== START.pair && "#distances";
if (!recallScrolling() && linked) find(linked).scrollIntoView();
startWord();
find("main").removeAttribute("aria-busy");

chosen.width = find("main").clientWidth;
new ResizeObserver(() => {
  const width = find("main").clientWidth;
  if (width > 0 && width !== chosen.width) requestAnimationFrame(() => choose({ width }));
}).observe(find("main"));
