"""Patterns over parses: matched on a Doc, or searched and counted in a stored corpus.

`syntax.py` reads a pattern's text into the types of `pattern.py`. Two engines then match it, and
must find the same matches:

- On a Doc, `matcher.py` has the public EnhancedMatcher. It runs a string pattern with
  `doc_matching.py` and a pattern in spaCy's notation with `queries.py`. Both of those read the Doc
  through `neighbourhood.py`.
- On stored parses, `corpus.py` has the public Corpus. It reads a part of the corpus at a time
  (`part.py`), and matches with array operations (`part_matching.py`). The matches become lines
  (`hits.py`, `concordance.py`) or counts (`counting.py`, `statistics.py`).
"""
