import random
import re
from itertools import chain

import numpy as np
from helpers import random_tree, validation_errors

from spacy_arcparse.arrays import number_distinct
from spacy_arcparse.pipeline.parser.screening import Screen, UdChecker
from spacy_arcparse.runtime.layout import Layout
from spacy_arcparse.treebank.validity import WordFacts, find_faults

UPOS = "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split()  # noqa: SIM905
LABELS = """
    acl advmod appos aux case cc clf conj cop csubj det expl fixed flat goeswith mark nmod nsubj
    nsubj:outer nsubj:pass nummod obj obl punct punct punct
""".split()  # noqa: SIM905
FEATS = ["_", "_", "Poss=Yes", "Polarity=Neg", "ExtPos=ADV", "Typo=Yes"]


def sentence(rng):
    """Mostly with words that suit their labels, so that the other rules get their turn."""
    heads = random_tree(rng, rng.randint(2, 5))
    labels = [rng.choice(LABELS) if head else "root" for head in heads]
    usual = {"punct": "PUNCT", "aux": "AUX", "cop": "AUX", "det": "DET", "goeswith": "X"}
    tags = [usual.get(label) if rng.random() < 0.9 else None for label in labels]
    return heads, labels, [(upos or rng.choice(UPOS), rng.choice(FEATS)) for upos in tags]


def test_faults_are_the_official_validators_errors(tmp_path):
    rng, text, ours, crossing = random.Random(0), "", set(), set()
    for number in range(3000):
        heads, labels, tags = sentence(rng)
        text += f"# sent_id = {number}\n# text = {' '.join('a' * len(heads))}\n"
        for word, (head, label, (upos, feats)) in enumerate(
            zip(heads, labels, tags, strict=True), 1
        ):
            text += f"{word}\ta\t_\t{upos}\t_\t{feats}\t{head}\t{label}\t_\t_\n"
        text += "\n"
        facts = [
            WordFacts(upos, frozenset({feats} - {"_"}), True, (upos, feats) == ("X", "_"))
            for upos, feats in tags
        ]
        if find_faults(facts, heads, labels):
            ours.add(number)
            crossing |= {number} if "goeswith" in labels else set()
    (tmp_path / "in.conllu").write_text(text)
    errors = validation_errors(tmp_path / "in.conllu", level=3)
    theirs = {int(re.search(r"Sent (\d+)", error)[1]) for error in errors}
    assert theirs <= ours
    # We are stricter about the parts of words, since that is simpler.
    assert ours - theirs <= crossing
    assert 500 < len(theirs) <= len(ours) < 1.02 * len(theirs) < 2800


def test_the_screen_names_every_faulty_sentence_and_few_others():
    rng = random.Random(1)
    heads, labels, tags = zip(*(sentence(rng) for _ in range(3000)), strict=True)
    labels = [[label.replace("root", "ROOT") for label in own] for own in labels]
    facts = [
        [WordFacts(upos, frozenset({feats} - {"_"}), True, upos == "X") for upos, feats in own]
        for own in tags
    ]
    faulty = {
        n for n, own in enumerate(zip(facts, heads, labels, strict=True)) if find_faults(*own)
    }
    kinds = list(chain(*facts))
    rows, layout = np.arange(len(kinds)), Layout(list(map(len, heads)))
    names, ids = number_distinct(list(chain(*labels)))
    screen = Screen(UdChecker(kinds, rows), names)
    suspects = set(screen.suspects(rows, np.concatenate(heads), ids, layout))
    assert faulty <= suspects
    assert len(suspects - faulty) < 0.3 * (3000 - len(faulty))
