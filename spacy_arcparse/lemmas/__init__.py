"""Lemmas from a word and its tags, by edit scripts that are learned from a treebank."""
