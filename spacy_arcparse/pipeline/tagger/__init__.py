"""The `treebank_tagger` pipe: UPOS, XPOS, features and lemmas."""
