// Colours, shapes, scales and labels.

/** The run's colours stand for groups of slices and for nothing else. Other series take these. */
const [MAIN, SECOND, GREY] = ["#1d3f7a", "#6b7586", "#c3c9d4"];
const SHAPES = [
  "M-6 0a6 6 0 1 0 12 0a6 6 0 1 0-12 0",
  "M-5.5-5.5h11v11h-11z",
  "M0-7L7 5.5H-7z",
  "M0-7.5L7 0L0 7.5L-7 0z",
  "M0 7L7-5.5H-7z",
  "M-2.5-7h5v4.5H7v5H2.5V7h-5V2.5H-7v-5h4.5z",
];

function rampColour(share) {
  const place = Math.min(Math.max(share, 0), 1) * (run.ramp.length - 1);
  const low = Math.min(Math.floor(place), run.ramp.length - 2);
  const channel = (stop, at) => parseInt(run.ramp[stop].slice(at, at + 2), 16);
  const mixed = (at) => Math.round(channel(low, at) + (place - low) * (channel(low + 1, at) - channel(low, at)));
  return `rgb(${[1, 3, 5].map(mixed)})`;
}

const timeColour = (slice) => rampColour(0.22 + (0.78 * slice) / (names.length - 1));

const groupColour = (group) => run.colours[group];

/** A group's mark. Shapes repeat, but colours do not. */
function groupMark(group, x, y, attributes = {}, size = 1) {
  const look = { d: SHAPES[group % SHAPES.length], fill: groupColour(group), stroke: "#fff" };
  return svg("path", { ...look, transform: `translate(${x} ${y}) scale(${size})`, ...attributes });
}

/** Whether time is the run's only variable. Its marks then go from light to dark. */
const isOneTimeline = run.timelines.length > 0 && run.variables.length === 0;
const sliceColour = (slice) => (isOneTimeline ? timeColour(slice) : groupColour(run.groups[slice]));

/** The one mark that a slice has in every chart. */
function sliceMark(slice, x, y, attributes) {
  return groupMark(run.groups[slice], x, y, { fill: sliceColour(slice), ...attributes }, names.length > 30 ? 0.85 : 1.1);
}

const groupLegend = () => (run.labels.length > 1 ? run.labels.map((label, group) => [groupMark(group, 9, 0), label]) : []);

/** How a series is drawn that follows one of the run's lines through time. */
function timelineLook(label) {
  const group = run.labels.indexOf(label);
  return isOneTimeline || group < 0 ? { colour: MAIN } : { colour: groupColour(group), group };
}

/** A linear function that takes the range of the values onto `from` to `to`. */
function scale(values, from, to) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  return (value) => from + (to - from) * (high - low > 1e-12 ? (value - low) / (high - low) : 0.5);
}

const ruler = document.createElement("canvas").getContext("2d");
ruler.font = "bold 12px Helvetica, Arial, sans-serif";
const textWidth = (text) => ruler.measureText(text).width;

/** Text cut to a width. Long names often start alike, so the end is kept too. */
function fitted(text, width) {
  const letters = [...text];
  for (let kept = Math.min(letters.length - 1, 60); textWidth(text) > width && kept > 2; kept--) {
    const tail = Math.ceil(kept / 3);
    text = [...letters.slice(0, kept - tail), "…", ...letters.slice(-tail)].join("");
  }
  return text;
}

const LABEL_REACHES = [12, 26, 42];
const DIRECTIONS = [[0, -1], [1, 0], [-1, 0], [0, 1], [1, -1], [-1, -1], [1, 1], [-1, 1]];

/** Labels beside points `{x, y, text}`, earlier ones first. One with no free place is left out. */
function placedLabels(points, obstacles, width, height) {
  const taken = obstacles.map(({ x, y }) => ({ x, y, w: 5, h: 5 }));
  const isFree = (box) =>
    box.x > box.w && box.x < width - box.w && box.y > box.h && box.y < height - box.h &&
    taken.every((other) => Math.abs(other.x - box.x) >= other.w + box.w || Math.abs(other.y - box.y) >= other.h + box.h);
  return points.map((point) => {
    const text = fitted(point.text, Math.min(width / 2.5, 170));
    const w = textWidth(text) / 2 + 1;
    const boxes = LABEL_REACHES.flatMap((reach) =>
      DIRECTIONS.map(([dx, dy]) => ({ x: point.x + dx * (w + (dy ? reach - 12 : reach)), y: point.y + dy * (7 + reach), w, h: 7, dx, dy, reach })),
    );
    const box = boxes.find(isFree);
    if (!box) return null;
    taken.push(box);
    const leader = `M${point.x} ${point.y}L${box.x - box.dx * w} ${box.y - box.dy * 7}`;
    return [
      box.reach > LABEL_REACHES[0] && svg("path", { d: leader, class: "leader" }),
      svg("text", { x: box.x, y: box.y, "text-anchor": "middle", class: `label ${point.kind ?? ""}` }, text),
    ];
  });
}
