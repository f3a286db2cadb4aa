// Numbers as text. None has an exponent, and no zero has a sign.

const threeDigits = new Intl.NumberFormat("en", { maximumSignificantDigits: 3, signDisplay: "negative" });
const count = (value) => value.toLocaleString("en");
const figure = (value) => (value == null ? "–" : threeDigits.format(value));
const fixed = (value, digits = 2) => (value == null ? "–" : value.toFixed(digits).replace(/^-(?=[0.]+$)/, ""));
const qValue = (value) => (value != null && value < 0.001 ? "<0.001" : fixed(value, 3));
/** An end just above zero must not be rounded to it. */
const interval = ({ low, high }, written = fixed) =>
  low == null ? "no interval" : `${low > 0 && low < 0.005 ? figure(low) : written(low)} to ${written(high)}`;
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

/** Near enough to the tokenizer's folding to find a word as it is typed. */
function folded(text) {
  const alike = { "’": "'", "´": "'", "`": "'", "\ufe0f": "", ß: "ss", ς: "σ", "i\u0307": "i" };
  return text.normalize("NFC").toLowerCase().replace(/[’´`\ufe0fßς]|i\u0307/gu, (letter) => alike[letter]);
}
