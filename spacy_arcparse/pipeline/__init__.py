"""The spaCy pipes: parser/, splitter/, tagger/ and clearnlp/.

Each folder has a pipe (pipe.py), its registered architectures, and its decoding. The modules beside
them are shared. base.py has the pipes' base class, and head.py puts a network on an encoder. The
factories, with each pipe's default config, are in the top-level module `spacy_arcparse_factories`.
The PyTorch networks are in nn/, and their losses in training/losses/.

A batch travels as arrays. Each pipe reads each Doc once, into a `Tokens` table, because a foreign
pipe may have changed it. If the forms are still those that the encoder read, the pipe takes the
encoder's vectors and its list of words from the cache. If the trees are still the parser's, the
splitter takes those too (handover.py). Labels are integers until they are written, and only a
sentence that needs a decoder, a repair or a collation gets Python objects for its words.
"""
