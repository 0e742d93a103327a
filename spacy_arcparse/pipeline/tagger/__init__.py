"""The `treebank_tagger` pipe: UPOS, XPOS, features and lemmas.

tags.py defines the classes, parts.py takes them apart so that treebanks can share weights, and
choosing.py picks one for each word. Lemmas come from the package lemmas/.
"""
