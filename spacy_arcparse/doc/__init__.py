"""What we keep on a Doc, and Docs from and to treebanks. It needs spaCy, but no PyTorch."""

from .extensions import register_extensions
from .glossary import add_to_glossary

register_extensions()
add_to_glossary()
