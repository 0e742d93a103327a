"""A string pattern's matches in a Doc.

A partial match gives a token to each place so far, and each link replaces it by one for each token
that the link leads to. `part_matching.py` does the same with arrays, but a Doc is often one
sentence, where loops are faster.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache

from spacy.attrs import LEMMA, MORPH, ORTH, POS, TAG
from spacy.symbols import VERB

from ..caches import cached_by_word
from ..doc import storage
from ..doc.multiword import StoredMultiword, multiword_at
from ..doc.sentences import given_sentences
from ..doc.tokens import Tokens
from ..eud.graph import walk
from .budget import Budget
from .neighbourhood import ROOT_NODE, Neighbourhood
from .pattern import (
    ANCESTOR,
    CHILD,
    DESCENDANT,
    FORM_OR_LEMMA,
    HEAD,
    IN_SENTENCE,
    ROOT,
    TOKEN,
    Attribute,
    Link,
    Pattern,
    Relations,
    Word,
)
from .verbs import JOINT, PARTICLE, whole_lemma

_COLUMNS = {"lemma": LEMMA, "upos": POS, "xpos": TAG}
_Match = dict[int, int]  # the token at each place


class PatternQuery:
    """A string pattern, ready to be matched on Docs."""

    def __init__(self, pattern: Pattern) -> None:
        self._pattern, self._places = pattern, pattern.places
        self._required = [pattern.first, *(link.word for link in pattern.relations.links)]

    def matches(self, around: Neighbourhood) -> list[list[int | None]]:
        """The tokens of each match in the pattern's order, with None for a missing optional one."""
        words = _Words(around)
        if not all(map(words.fitting, self._required)):
            return []
        starts = [{0: token} for token in sorted(words.fitting(self._pattern.first))]
        found = _Matcher(words).extend(starts, self._pattern.relations)
        return [list(map(match.get, self._places)) for match in found]


class _Words:
    """The words of a Neighbourhood, by their attributes."""

    def __init__(self, around: Neighbourhood) -> None:
        self.around, self._strings = around, around.doc.vocab.strings
        self._fitting: dict[int, set[int]] = {}  # by the `id` of a pattern's word

    def fitting(self, word: Word) -> set[int]:
        if id(word) not in self._fitting:
            tokens = self._all
            for attribute in word.attributes:
                having = self._having(attribute)
                tokens = tokens - having if attribute.is_negated else tokens & having
            self._fitting[id(word)] = self._all - tokens if word.is_negated else tokens
        return self._fitting[id(word)]

    @cached_property
    def _all(self) -> set[int]:
        texts = self.around.column(ORTH)
        return {token for token in self.around.tokens if not self._strings[texts[token]].isspace()}

    def _having(self, attribute: Attribute) -> set[int]:
        """The tokens that have the attribute's value, ignoring whether the attribute is negated."""
        name, around = attribute.name, self.around
        if name == FORM_OR_LEMMA:
            each = (attribute._replace(name=own) for own in ("form", "lemma", TOKEN))
            return set().union(*map(self._having, each))
        if name == ROOT:
            edges = ((token, head) for token in self._all for head, _ in around.incoming(token))
            return {token for token, head in edges if head == ROOT_NODE}
        keys = self._forms if name in ("form", TOKEN) else around.column(_COLUMNS.get(name, MORPH))
        fits = _test_of(attribute)
        kept = {key for key in set(keys) if fits(self._strings[key])}
        tokens = {token for token, key in enumerate(keys) if key in kept}
        if name == "lemma":
            tokens.update(verb for verb, lemma in self._whole_lemmas.items() if fits(lemma))
        if name == TOKEN:
            for span, written in self._multiword_tokens():
                tokens.difference_update(span)
                tokens.update(own for own in span if fits(written if own == span.start else ""))
        return tokens

    @cached_property
    def _forms(self) -> list[int]:
        return Tokens([self.around.doc], only_forms=True).form_hashes.tolist()

    @cached_property
    def _whole_lemmas(self) -> dict[int, str]:
        """For each verb that has a particle, its lemma with that particle."""
        lemmas = list(map(self._strings.__getitem__, self.around.column(LEMMA)))
        tags = self.around.column(POS)
        particles: dict[int, list[str]] = defaultdict(list)
        for token, lemma in enumerate(lemmas):
            if JOINT in lemma and tags[token] == VERB:
                particles.setdefault(token, [])
            for head, label in self.around.incoming(token):
                if label == PARTICLE and 0 <= head < len(lemmas):
                    particles[head].append(self._strings[self._forms[token]])
        return {
            verb: whole_lemma(lemmas[verb], own) for verb, own in particles.items() if lemmas[verb]
        }

    def _multiword_tokens(self) -> Iterator[tuple[range, str]]:
        doc = self.around.doc
        for offset, entry in storage.entries(doc, storage.MULTIWORD).items():
            if (first := storage.token_at(doc, offset)) and (span := multiword_at(first)):
                yield range(span.start, span.end), StoredMultiword(*entry).columns[0]


@lru_cache(maxsize=256)
def _test_of(attribute: Attribute) -> Callable[[str], bool]:
    """`attribute.fits` with a bounded cache, since the same strings come in Doc after Doc."""
    return cached_by_word(2**14)(attribute.fits)


class _Matcher:
    def __init__(self, words: _Words) -> None:
        self._words, self._incoming = words, words.around.incoming
        self._budget = Budget(len(words.around.tokens))
        self._targets: dict[int, dict[int, list[int]]] = {}  # by the `id` of a link, and by anchor

    def extend(self, matches: list[_Match], relations: Relations) -> list[_Match]:
        """The matches that also have these relations, with the words that the relations add."""
        for link in relations.links:
            matches = [longer for match in matches for longer in self._follow(match, link)]
        for optional in relations.optionals:
            matches = [
                own for match in matches for own in self.extend([match], optional) or [match]
            ]
        for is_negated, options in relations.conditions:
            matches = [
                match
                for match in matches
                if any(self.extend([match], option) for option in options) != is_negated
            ]
        return matches

    def _follow(self, match: _Match, link: Link) -> list[_Match]:
        if id(link) not in self._targets:
            self._targets[id(link)] = self._pairs(link)
        targets = self._targets[id(link)].get(match[link.anchor], ())
        self._budget.spend(len(targets))
        if not link.is_new:
            return [match for token in targets if token == match[link.place]]
        return [match | {link.place: token} for token in targets if token not in match.values()]

    def _pairs(self, link: Link) -> dict[int, list[int]]:
        """From each token to the fitting words that the link leads to, in order."""
        targets, (way, least, most) = defaultdict(list), link.operator
        is_ordered = way == IN_SENTENCE or least > 0 or most < 0
        for anchor, token in sorted(self._related(link, self._words.fitting(link.word))):
            if not is_ordered or least <= self._distance(anchor, token) <= most:
                targets[anchor].append(token)
        return targets

    def _related(self, link: Link, fitting: set[int]) -> Iterable[tuple[int, int]]:
        """Each token with each fitting word that the link's way leads to, in any word order.

        Edges are stored on their dependents, so the way down is found from below.
        """
        way, tokens = link.operator.way, self._words.around.tokens
        if way == CHILD:
            return ((head, token) for token in fitting for head in self._heads(token, link))
        if way == HEAD:
            pairs = ((token, head) for token in tokens for head in self._heads(token, link))
            return (pair for pair in pairs if pair[1] in fitting)
        if way == DESCENDANT:
            return ((above, token) for token in fitting for above in walk(token, self._heads))
        if way == ANCESTOR:
            pairs = ((token, above) for token in tokens for above in walk(token, self._heads))
            return (pair for pair in pairs if pair[1] in fitting)
        if way == IN_SENTENCE:
            peers: Iterable[list[int]] = self._sentences
        else:  # SIBLING
            children = defaultdict(list)
            for token in tokens:
                for head in self._heads(token):
                    children[head].append(token)
            peers = children.values()
        return {
            (one, other)
            for words in peers
            for other in fitting.intersection(words)
            for one in words
        }

    def _heads(self, node: int, link: Link | None = None) -> list[int]:
        """The node's heads by the edges that fit the link's label. Each head comes once, or once
        for each of its labels if the link has a name for the label."""
        edges = dict.fromkeys(self._incoming(node))
        wanted = link.label if link else None
        heads = [
            head
            for head, label in edges
            if head != ROOT_NODE and (not wanted or wanted.fits(label))
        ]
        return heads if link and link.label_name else list(dict.fromkeys(heads))

    def _distance(self, first: int, second: int) -> int:
        """How many words later `second` stands, not counting whitespace; 0 from an empty node."""
        positions = self._positions
        return positions[second] - positions[first] if first in positions else 0

    @cached_property
    def _sentences(self) -> list[list[int]]:
        return [words.tolist() for words in given_sentences(Tokens([self._words.around.doc]))]

    @cached_property
    def _positions(self) -> dict[int, int]:
        words = (word for sentence in self._sentences for word in sentence)
        return {word: position for position, word in enumerate(words)}
