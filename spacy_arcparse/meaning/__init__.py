"""What a parse says: noun chunks, clauses and triples. They are read off a Doc, in any language."""
