"""The tokenizer, and tokenized text as tables of passages."""

#: In a document's text, marks a gap that no context window may cross.
BREAK = "\x1e"
#: A document is stored as passages of at most this many tokens.
PASSAGE_TOKENS = 2000
#: A document under so many tokens is short: different people really do say the same thing.
SHORT_DOCUMENT = 30
#: Units are grouped by the top bits of their hashes: in folds for the jackknife, and in bins for
#: handing them to halves and control slices.
FOLDS, FOLD_SHIFT = 32, 59
BINS, BIN_SHIFT = 256, 56
