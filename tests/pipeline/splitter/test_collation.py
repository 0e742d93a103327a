import random
from itertools import accumulate

import numpy as np
import pytest
from spacy.tokens import Doc
from spacy.vocab import Vocab

from spacy_arcparse.doc.sentences import given_sentences
from spacy_arcparse.doc.tokens import Tokens
from spacy_arcparse.pipeline.splitter.collation import Collator
from spacy_arcparse.pipeline.splitter.full import FullSplit
from spacy_arcparse.pipeline.splitter.labelled import Labelled, Slots
from spacy_arcparse.pipeline.splitter.sentences import given_trees

DEPRELS = ["obj", "conj", "fixed", "case", "acl:relcl", "obl", "obl:agent", "nsubj", "ROOT"]
COMMON = ["{rel}", "{rel}:{marker}", "{rel}:{word}:{case}", "obj", "nmod:{marker}", "{ref}"]
RARE = ["{dropped}", "{rel}:{pair}", "root", "conj:{marker}>obj", "{marker}", "{case}:x"]
SPLIT = FullSplit(
    {
        "lexicon": {"&": "and"},
        "brackets": [[""]] * 4,
        "relations": [COMMON + RARE] * 4,
        "deprels": DEPRELS,
        "cases": ["", "gen"],
    }
)


def random_doc(vocab, rng):
    order = rng.sample(range(size := rng.randint(1, 7)), size)
    heads = {word: rng.choice(order[: max(place, 1)]) for place, word in enumerate(order)}
    deps = rng.choices(DEPRELS, [9] * 8 + [1], k=size)
    return Doc(
        vocab,
        words=rng.choices(["Of", "&", "7", "in"], k=size),
        heads=[heads[word] for word in range(size)],
        deps=["ROOT" if heads[word] == word else deps[word] for word in range(size)],
        lemmas=rng.choices(["of", "To", "8"], k=size),
        morphs=rng.choices(["Case=Gen", "Case=Acc,Dat", "Number=Sing"], k=size),
    )


def random_slots(batch, rng):
    """Slots as the labeller gives them: a word that has any has one with its basic head."""
    rows = []
    for sentence, size in enumerate(np.diff(batch.bounds).tolist()):
        for word in rng.sample(range(size), rng.randint(0, min(size, 2))):
            word += batch.bounds[sentence]
            for tree in [0, *(tree for tree in (1, 2, 3) if rng.random() < 0.2)]:
                template = rng.choice(COMMON if rng.random() < 0.9 else RARE)
                head = rng.randint(0, size) if tree else batch.heads[word]
                markers = rng.randint(1, size), rng.randint(1, size)
                number = SPLIT.first_templates[tree] + (COMMON + RARE).index(template)
                rows.append((word, tree, head, number, markers, rng.random()))
    return Slots.joined([Slots._make(map(np.array, zip(*rows, strict=True)))])


@pytest.mark.parametrize("shares_root", [False, True])
@pytest.mark.parametrize("known", [(), {"obl:of", "nmod:and", "obl:agent:gen"}])
def test_a_batch_gets_the_edges_that_each_sentence_gets_alone(shares_root, known, monkeypatch):
    rng, vocab = random.Random(0), Vocab()
    tokens = Tokens([random_doc(vocab, rng) for _ in range(2000)])
    batch = Labelled(tokens, given_trees(tokens, given_sentences(tokens)), SPLIT.templates)
    batch.slots = random_slots(batch, rng)
    collator = Collator(SPLIT, shares_root=shares_root, known_labels=known)
    expected = [
        (start + arc.dependent - 1, arc.head, arc.label, arc.confidence)
        for sentence, start in enumerate(accumulate(map(len, batch.sentences[:-1]), initial=0))
        for arc in collator.arcs(batch.split(sentence), batch.tree(sentence), np.ones(7))
    ]
    one_at_a_time, tree_of = [], batch.tree
    monkeypatch.setattr(batch, "tree", lambda own: one_at_a_time.append(own) or tree_of(own))
    found = list(zip(*collator.changes(batch), strict=True))
    assert sorted(found, key=lambda edge: edge[0]) == sorted(expected, key=lambda edge: edge[0])
    assert 200 < len(one_at_a_time) < 1400
