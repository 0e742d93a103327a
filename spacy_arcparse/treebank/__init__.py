"""CoNLL-U sentences: reading, writing, editing and scoring them, without spaCy.

sentence.py has the `Sentence` that the other modules work on. checks.py says what the reader
refuses, whereas validity.py says what the UD guidelines forbid in a tree that can be read.
"""
