"""Random patterns over all the operators, against a search of every assignment of words.

The oracle shares no code with the package: a pattern is drawn as a nested list, which is both
written out as text and judged here.
"""

import itertools
import random
import re
from collections import Counter

import networkx
import pytest
import spacy
from helpers import random_sentence

from spacy_arcparse import Corpus, EnhancedMatcher, read_conllu
from spacy_arcparse.files.conllu import write_sentences

pytestmark = pytest.mark.filterwarnings("ignore:warning")

WORDS = {
    "{}": lambda word: True,
    "{ }": lambda word: True,
    "{word:a}": lambda word: word.form == "a",
    "{form!:/(?i)a/}": lambda word: word.form not in "aA",
    "{upos:VERB}": lambda word: word.upos == "VERB",
    "!{upos:NOUN;lemma:x}": lambda word: (word.upos, word.lemma) != ("NOUN", "x"),
    "{lemma!:x}": lambda word: word.lemma != "x",
    "{Case!:Dat}": lambda word: "Dat" not in word.feats,
    "{$}": lambda word: re.search(r"(^|\|)0:", word.deps),
}
LABELS = {"": ".*", "obj": "obj", "obl:*": "obl(:.*)?", "/ob./": "ob."}
ORDERS = {"+": [1], "-": [-1], "++": range(1, 99), "--": range(-99, 0), "": range(-99, 99)}
IN_LINE = {".": "+", "..": "++", "-": "-", "--": "--"}
OPERATORS = [*IN_LINE, *"><><", ">>", "<<", ">++", ">--", "<++", "<--", "$+", "$-", "$++", "$--"]


def edges_between(graph, first, operator, label, second):
    """The labels by which the relation holds; one blank label for a relation without any."""
    order = IN_LINE.get(operator) or operator.lstrip("<>$")
    if int(second) - int(first) not in ORDERS[order]:
        return []
    if operator in (">>", "<<"):
        above, below = (first, second) if operator == ">>" else (second, first)
        return [""] * networkx.has_path(graph, above, below)
    if operator[0] == "$":
        return [""] * bool(set(graph.pred[first]) & set(graph.pred[second]) - {"0"})
    if operator in IN_LINE:
        return [""]
    head, dependent = (first, second) if operator[0] == ">" else (second, first)
    found = graph.get_edge_data(head, dependent) or {}
    return [own for own in found if re.fullmatch(LABELS[label], own)]


class Drawn:
    """A group is a dict of its links, optional groups and conditions."""

    def __init__(self, rng):
        self.rng, self.n_places, self.in_match = rng, 1, [0]
        self.first, self.group = rng.choice(list(WORDS)), self.new_group()
        self.text = f"{self.first}=w0 {self.relations(self.group, 0, [0], 2, False)}"

    def new_group(self):
        return {"links": [], "optionals": [], "conditions": []}

    def relations(self, group, anchor, named, depth, is_hidden):
        texts = []
        for _ in range(self.rng.choice([1, 1, 2]) if self.n_places < 4 else 1):
            kind = self.rng.choice(["", "", "", "?", "!", "[", "!["] if depth else [""])
            inner = self.new_group()
            if kind == "":
                texts.append(self.link(group, anchor, named, depth, is_hidden))
            elif kind == "?":
                group["optionals"].append(inner)
                texts.append("?" + self.link(inner, anchor, [*named], depth, is_hidden))
            elif kind == "!":
                group["conditions"].append((True, [inner]))
                texts.append("!" + self.link(inner, anchor, named, depth, True))
            else:
                group["conditions"].append((kind != "[", options := [inner, self.new_group()]))
                each = (self.relations(own, anchor, named, 0, True) for own in options)
                texts.append(f"{kind}{' | '.join(each)}]")
        return " ".join(texts)

    def link(self, group, anchor, named, depth, is_hidden):
        rng = self.rng
        operator, word = rng.choice(OPERATORS), rng.choice(["{}", *WORDS])
        has_label = operator.rstrip("+-") in ("<", ">")
        label = rng.choice(["", *LABELS]) if has_label else ""
        is_named = has_label and not is_hidden and rng.random() < 0.3
        edge = f"=e{rng.getrandbits(40)}" * is_named
        if (again := [own for own in named if own != anchor]) and rng.random() < 0.3:
            place, name = (chosen := rng.choice(again)), f"=w{chosen}"
        else:
            place, name = self.n_places, f"=w{self.n_places}" * (not is_hidden)
            self.n_places += 1
            if not is_hidden:
                named.append(place)
                self.in_match.append(place)
        group["links"].append((anchor, operator, label, is_named, place, word))
        below = ""
        if depth and self.n_places < 4 and rng.random() < 0.4:
            below = self.relations(group, place, named, depth - 1, is_hidden)
        return f"{operator}{label}{edge} ({word}{name} {below})"

    def matches(self, sentence):
        words, graph = {word.id: word for word in sentence.words}, networkx.MultiDiGraph()
        graph.add_nodes_from(words)
        for row in sentence.rows:
            for head, _, label in (edge.partition(":") for edge in row.deps.split("|")):
                if head != row.id:
                    graph.add_edge(head, row.id, label)

        def extended(match, group):
            new = sorted({link[4] for link in group["links"]} - match.keys())
            for chosen in itertools.permutations(words.keys() - match.values(), len(new)):
                longer, times = match | dict(zip(new, chosen, strict=True)), 1
                for anchor, operator, label, is_named, place, word in group["links"]:
                    found = edges_between(graph, longer[anchor], operator, label, longer[place])
                    fits = bool(WORDS[word](words[longer[place]]))
                    times *= fits * (len(found) if is_named else bool(found))
                whole = [longer] * times
                for optional in group["optionals"]:
                    whole = [own for one in whole for own in [*extended(one, optional)] or [one]]
                for one in whole:
                    if all(
                        any(True for own in options for _ in extended(one, own)) != is_negated
                        for is_negated, options in group["conditions"]
                    ):
                        yield one

        for first in (word for word in words if WORDS[self.first](words[word])):
            for match in extended({0: first}, self.group):
                yield tuple(int(match[own]) if own in match else None for own in self.in_match)


def test_search_and_matcher_equal_an_enumeration(tmp_path, monkeypatch):
    monkeypatch.setattr("spacy_arcparse.search.part_matching._TABLE_ROWS", 40)
    rng, path = random.Random(0), tmp_path / "corpus.conllu"
    write_sentences(sentences := [random_sentence(rng, number) for number in range(14)], path)
    corpus, docs, fruitful = Corpus(path), list(read_conllu(path, spacy.blank("xx").vocab)), 0
    for _ in range(250):
        pattern = Drawn(rng)
        expected = Counter((own.id, ids) for own in sentences for ids in pattern.matches(own))
        hits = corpus.search(pattern.text)
        assert Counter((hit["sentence"], tuple(hit["ids"])) for hit in hits) == expected, (
            pattern.text
        )
        assert corpus.count(pattern.text)[0]["count"] == expected.total()
        matcher = EnhancedMatcher(docs[0].vocab)
        matcher.add("rule", pattern.text)
        matched = (
            (doc._.sent_id, tuple(None if token is None else token + 1 for token in tokens))
            for doc in docs
            for _, tokens in matcher(doc)
        )
        assert Counter(matched) == expected, pattern.text
        fruitful += bool(expected)
    assert fruitful > 120
