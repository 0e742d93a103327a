"""The encoders, which turn words into vectors, and how pipes share one.

`fast`, `frozen`, `transformer` and `char_word` each register a spaCy tok2vec architecture. All four
read text through `windows`, and return the `vectors` that pipes get through the links of `sharing`.
Their PyTorch modules are in `nn`.
"""
