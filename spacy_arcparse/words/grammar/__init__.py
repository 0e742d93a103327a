"""Multiword tokens that a language forms by rule, whether or not its treebank has them."""
