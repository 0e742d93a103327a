"""From text to words: a tokenizer that is learned from a treebank."""
