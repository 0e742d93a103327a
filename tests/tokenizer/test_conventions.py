import random

from spacy_arcparse.tokenizer import conventions, cutting

PIECES = """
    a s D I C Word ab über www mailto http com py kg v amp 1 25 000 2024 ٣ ¹ ℹ\ufe0f 😀
    . . . , : ; ! ? - - / _ + & # @ $ € % = < > ~ * ` ' ‚ " ( ) [ ] { « ¿ ° ± — ٫ † ... ://
"""


def chunks(count):
    rng = random.Random(0)
    return ["".join(rng.choices(PIECES.split(), k=rng.randint(1, 6))) for _ in range(count)]


def test_no_rule_matches_a_chunk_that_lacks_its_trigger():
    written = "bob@x.org ~/a/b v1.2.3 2024-05-06 5/6/24 555-123-4567 ab.cd.ef C++ &amp; a->b 20°C."
    matched = set()
    rules = conventions.WHOLE | conventions.APART | conventions._AT_THE_ENDS
    for chunk in [*written.split(), "'word'", "word.)", "٣٫٥", "2,5", *chunks(6000)]:
        tried = conventions._rules(conventions._outline(chunk), "en", is_plain=False)
        matching = {name for name in rules if conventions._compiled(rules[name]).search(chunk)}
        assert matching <= {name for of_kind in tried for name, _ in of_kind}, chunk
        matched |= matching
    assert matched == set(rules)


def test_ascii_has_the_same_atoms_by_either_pattern():
    for chunk in filter(str.isascii, ["a\r\nb\x00", *chunks(2000)]):
        assert cutting._ASCII_ATOMS.findall(chunk) == cutting._ATOMS.findall(chunk)
