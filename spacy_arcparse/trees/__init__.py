"""Algorithms on dependency trees, in NumPy and Numba.

Scores are `scores[dependent, head]`, with the root at position 0 and -inf for a forbidden arc.
A tree is the list of its words' heads, as in CoNLL-U: words count from 1, and 0 is the root.

search.py chooses between the two decoders, which are in spanning.py and projective.py.
"""
