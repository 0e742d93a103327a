"""Japanese."""

from .facts import Facts, FunctionWords

FACTS = Facts(
    final_marks="？ ！",
    # Hiragana may go on with the sentence, as the quoting と does.
    after_final_mark=r"[\p{Han}\p{Katakana}]",
    words=FunctionWords(
        negations="ない ず",
    ),
)
