// Commands for what the page does not have, ready to paste.

/** The run's folder, if the page still has its name there. The page itself holds no path. */
function runFolder() {
  const [, folder] = (location.protocol === "file:" && location.pathname.match(/^(.+)\/report\.html$/)) || [];
  return folder ? decodeURIComponent(folder).replace(/^\/(?=[A-Za-z]:)/, "") : ".";
}

/** Double quotes work in every shell, but some shells read some characters inside them. */
function quoted(text) {
  if (/^[\p{L}\p{M}\p{N}_./:-]+$/u.test(text)) return text;
  return /["$`\\!]/.test(text) ? `'${text.replaceAll("'", "'\\''")}'` : `"${text}"`;
}

/** `langvar VERB DIR`, with some of the reader's `values`, and `options` that are ours. */
function command(verb, values = [], options = []) {
  const isLikeOption = values.some((value) => value.startsWith("-"));
  const rest = isLikeOption ? [...options, "--", ...values] : [...values, ...options];
  const text = ["langvar", verb, ...[runFolder(), ...rest].map(quoted)].join(" ");
  const code = html("code", {}, text);
  const copy = async ({ target }) => {
    getSelection().selectAllChildren(code);
    target.textContent = await navigator.clipboard?.writeText(text).then(() => "Copied", () => null) ?? "Selected";
  };
  return html("div", { class: "command" }, code, html("button", { onclick: copy }, "Copy"));
}

/** Ends a sentence that leads to a command. */
const whereToRun = () => (runFolder() === "." ? ", run this in the run's folder:" : ", run:");
