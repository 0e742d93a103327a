"""Lemmas from a word's form and tags, by a lemmatizer that is learned from a treebank.

`lemmatizer.py` takes a word through these steps:

1. The form gets its standard spelling (`tagged.py`). A correction from the user's own examples
   (`Lemmatizer.amended`) then wins over the treebank and the guesses. Only a particle is added.
2. A word that the treebank has with these tags, in any case, gets that lemma. If it has several
   there, the neighbouring words decide (`contexts.py`).
3. An acronym is kept, and missing accents or a slip in typing are mended (`speller.py`).
4. A word that is still unknown is guessed (`guessing.py`). Candidates come from edit scripts
   (`scripts.py`), the dictionary (`clues.py`), and the treebank or a word list (`known_words.py`,
   `word_list.py`). A distilled pipeline skips the guess where its outcome is nearly certain
   (`shortcuts.py`).
5. The lemma, so far in lower case, gets its capitals (`casing.py`), the treebank's marks between
   the parts of a compound (`compounds.py`), and a particle that stands apart (`particles.py`).

Throughout, `seen` maps the treebank's tagged forms to their commonest lemmas. A word is *listed* if
the dictionary or the word list has it. `v1.py` is the lemmatizer of pipelines in format 1.
"""
