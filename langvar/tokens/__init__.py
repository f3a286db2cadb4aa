"""The tokenizer, and tokenized text as tables of passages."""

#: In a document's text, marks a gap that no context window may cross.
BREAK = "\x1e"
