"""What a word means in each slice: its senses, their labels and their shares."""
