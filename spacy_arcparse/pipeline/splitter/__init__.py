"""The `eud_tree_splitter` pipe: the enhanced graph."""
