"""From the memory to words: a table of candidates, and one fitted choice."""
