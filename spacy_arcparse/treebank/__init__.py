"""CoNLL-U sentences: reading, writing and scoring, without spaCy."""
