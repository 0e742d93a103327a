"""From text to words: a tokenizer that is learned from a treebank, for any script.

A *chunk* is a run of text between whitespace. A *token* is a piece of text as it is written, and a
*multiword token* stands for several *words*, as French `du` does for `de le`. Each word becomes a
Token of the Doc. `tokenizer.py` takes a text through these steps:

1. Cut each chunk into tokens (`cutting.py`). Fixed patterns (`conventions.py`) and lists
   (`abbreviations.py`) decide where they apply, and a linear model decides elsewhere
   (`cut_features.py`). The user's own rules overrule them all (`user_rules.py`).
2. Find the words of multiword tokens. A token that the treebank splits takes its readings from
   there (`expansions.py`). Otherwise the language's grammar is tried (`grammar.py`), and last, for
   an unknown token, the affixes of the treebank's multiword tokens (`affixes.py`). Clitics inside a
   run of letters come off in this step, since no cut can lie there.
3. Join tokens across a space where the treebank does (`joining.py`).
4. Make the Doc, with its multiword tokens and norms (`doc_maker.py`).

`model.py` learns and stores the parts. They read text with composed accents and straight quotes,
while the Doc keeps the text as it was. What is particular to one language belongs in `lang/`. `v1/`
is the tokenizer of pipelines in format 1.
"""
