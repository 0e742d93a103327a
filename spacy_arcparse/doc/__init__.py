"""What we keep on a Doc, and Docs from and to treebanks. This needs spaCy, but no PyTorch.

- `blocks`, `storage` and `sentence_blocks` keep our annotations in `Doc.user_data`. Start with
  `storage`, which lists them.
- `extensions` makes them public. `graph`, `stored_graph`, `multiword` and `fused` define the
  enhanced graph and the tokens that stand for several words.
- `tokens`, `words`, `sentences`, `trees` and `examples` give the pipes a batch as arrays.
- `from_treebank`, `to_treebank`, `verbatim` and `files` convert between Docs and CoNLL-U, and
  `features` converts the FEATS column.
- `excerpts` copies a few sentences out of a Doc.

Importing this folder registers the extensions, and UD's relations for `spacy.explain`.
"""

from .extensions import register_extensions
from .glossary import add_to_glossary

register_extensions()
add_to_glossary()
