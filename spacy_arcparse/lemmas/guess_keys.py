"""The keys of the guesser's features, which three modules build.

Pipelines store the weights by feature string, so the values must not change.
"""

# From guessing.py: the letters of the form and the lemma. A candidate's source is its edit script.
SOURCE_AND_TAGS = "a"
SOURCE_AND_FORM_START = "b"
SOURCE_AND_FORM_END = "c"
LEMMA_END = "i"
CHANGED_AND_TAGS = "j"
SOURCE = "m"
LEMMAS_WITH_END = "o"  # how many known lemmas end as this one does
LISTED_TAIL = "p"  # whether the lemma ends in a lemma of the word list

# From known_words.py: what the treebank and the word list know of the lemma.
KNOWN = "d"
KNOWN_AND_TAGS = "e"
SAME_FORM = "f"  # whether the treebank gives the form this lemma under other tags
LISTING = "g"  # which forms the word list has for the lemma
LISTING_AND_TAGS = "h"

# From clues.py: the lemma's standing in the dictionary, and the clues that speak for it.
STANDING = "q"
BOTH_STANDINGS = "r"  # of the lemma and of the form
STANDING_AND_UPOS = "s"
STANDING_AND_TAGS = "t"
STANDING_AND_FORMS = "u"  # with the number of the lemma's forms
ALL_CLUES = "v"
CLUE_VIEW = "w"  # followed by the view's number
CLUE_AND_LEMMA_END = "x"
BOTH_ENDS = "y"  # of the form and of the lemma
REMOVED_LENGTH = "z"  # how many of the form's last letters the lemma lacks
