"""The spaCy pipes: parser/, splitter/, tagger/ and clearnlp/.

Each folder has a pipe (pipe.py), its registered architectures, and its decoding. The modules beside
them are shared. base.py has the pipes' base class, and head.py puts a network on an encoder. The
factories, with each pipe's default config, are in the top-level module `spacy_arcparse_factories`.
The PyTorch networks are in nn/, and their losses in training/losses/.
"""
