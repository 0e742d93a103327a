"""Enhanced Universal Dependencies in plain Python: the graph, and its form as four trees.

A graph (graph.py) first loses its empty nodes, which become paths in labels (empty_nodes.py). Its
arcs are then split into four trees (split.py), in each of which a word has at most one edge, its
slot (tree.py). A slot's head is written as brackets (brackets.py), and its label as a template
(case_labels.py), so that a tagger can predict both. collate.py joins four trees into a graph again.
That is the `full` split. paper.py has the published one, which loses more edges.
"""
