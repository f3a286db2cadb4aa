// Commands for what the page does not have, ready to paste. Only who has the run is shown any.

/** The run's folder, if the page is still there. It holds no path, only a checksum of the folder's name. */
function folderOfRun() {
  const [, path] = (location.protocol === "file:" && location.pathname.match(/^(.+)\/report\.html$/)) || [];
  const folder = decodeURIComponent(path ?? "").replace(/^\/(?=[A-Za-z]:)/, "");
  const sum = [...folder.split("/").at(-1)].reduce((total, letter) => (31 * total + letter.codePointAt(0)) % 9973, 0);
  return path && sum === run.folderSum ? folder : null;
}

const runFolder = folderOfRun();
const isWithRun = run.isServed || runFolder != null;

/** Double quotes work in every shell, but some shells read some characters inside them. */
function quoted(text) {
  if (/^[\p{L}\p{M}\p{N}_./:-]+$/u.test(text)) return text;
  return /["$`\\!]/.test(text) ? `'${text.replaceAll("'", "'\\''")}'` : `"${text}"`;
}

/** `langvar VERB DIR`, with some of the reader's `values`, and `options` that are ours. */
function command(verb, values = [], options = []) {
  const isLikeOption = values.some((value) => value.startsWith("-"));
  const rest = isLikeOption ? [...options, "--", ...values] : [...values, ...options];
  const text = ["langvar", verb, ...[runFolder, ...rest].map(quoted)].join(" ");
  const code = html("code", {}, text);
  const copy = async ({ target }) => {
    getSelection().selectAllChildren(code);
    target.textContent = await navigator.clipboard?.writeText(text).then(() => "Copied", () => null) ?? "Selected";
  };
  return html("div", { class: "command" }, code, html("button", { onclick: copy }, "Copy"));
}

/** A sentence that starts with its `purpose`, and leads to a command if the reader can run one. */
function forTheRest(purpose, ...words) {
  return runFolder == null ? note(purpose, ", ask whoever made this report.") : [note(purpose, ", run:"), command(...words)];
}
