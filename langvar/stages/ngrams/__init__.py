"""Tokenizing n-grams by their counts: all words are counted, and only a sample is stored."""
