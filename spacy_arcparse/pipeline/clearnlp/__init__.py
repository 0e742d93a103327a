"""The `clearnlp_labels` pipe: the tree as the English pipelines of spaCy have it."""
