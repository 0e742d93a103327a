"""The spaCy side: the two pipes, the tokenizer, extensions, and Docs from and to treebanks."""

from .extensions import register_extensions

register_extensions()
