"""The `arc_parser` pipe, which finds sentences and their basic trees.

- pipe.py predicts, and learning.py holds the labels and the loss, with gold.py for the examples.
- decoding.py turns the network's scores into trees. A sentence whose best heads are not enough is
  decoded in a forest (forest.py), under what the user has fixed (constraints.py).
- With `valid_ud`, screening.py finds the trees that break a rule of UD, and repair.py mends them.
  conventions.py learns which faults a treebank tolerates.
- gaps.py gives the boundary classifier the layout of the text, and results.py prepares confidences
  and scored trees for the user.
"""
