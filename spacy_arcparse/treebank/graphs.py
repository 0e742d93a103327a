"""Writing a sentence's DEPS and empty nodes from arcs between words.

An arc whose label is a path, such as `conj>obj`, becomes edges through an empty node.
"""

from collections.abc import Sequence
from dataclasses import replace

from ..eud.empty_nodes import restore
from ..eud.graph import Graph, NodeId
from ..eud.tree import Arc, Tree
from .sentence import Row, Sentence, format_deps, in_file_order


def with_graph(sentence: Sentence, arcs: Sequence[Arc], tree: Tree) -> Sentence:
    """The sentence with this basic tree and these arcs in place of its own."""
    edges, copies = restore(arcs, tree)
    graph = Graph([], edges)
    rows = [row for row in sentence.rows if row.is_range]
    for row, word in zip(sentence.words, map(tree.__getitem__, tree.ids), strict=True):
        deps = format_deps(graph.incoming(NodeId(int(row.id))))
        rows.append(row._replace(head=str(word.head), deprel=word.deprel, deps=deps))
    for node, copied in copies.items():
        row = empty_node_row(sentence.words[copied - 1] if copied else None)
        rows.append(row._replace(id=str(node), deps=format_deps(graph.incoming(node))))
    return replace(sentence, rows=in_file_order(rows))


def empty_node_row(copied: Row | None) -> Row:
    """The row of a predicted empty node, as yet without ID and DEPS. It has the form, lemma and
    tags of the word that it copies, if there is one."""
    return Row("", *copied[1:6], misc=f"CopyOf={copied.id}") if copied else Row("")
