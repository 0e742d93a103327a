"""The `eud_tree_splitter` pipe, which predicts the enhanced graph as four trees.

The package eud/ splits a graph into those trees and collates them again. The network that predicts
them is called the labeller. There are two splits with the same methods: the default one is in
full.py, with tags.py, labeller.py and decoding.py, and the published one is in paper.py.
sentences.py reads gold graphs and given trees. Either split fills the arrays of labelled.py, which
collation.py turns into edges, and writing.py puts on the Docs.
"""
