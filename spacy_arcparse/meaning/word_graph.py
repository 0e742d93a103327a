"""Reading the enhanced graph of a Doc or a Span into `Word`s, and finding the way back to Spans."""

from functools import lru_cache

from spacy.attrs import IDX, LEMMA, MORPH, ORTH, POS
from spacy.tokens import Doc, Span

from ..caches import LONGEST_WORD
from ..doc import storage
from ..doc.excerpts import excerpt
from ..doc.graph import NO_GRAPH
from ..doc.multiword import form_of, seamless_words
from ..doc.stored_graph import StoredEmptyNode
from ..treebank.sentence import Row, unblank
from .function_words import NEGATION, NEGATIVE_PRONOUN, ONLY, classes_of
from .word import NO_DEPENDENTS, Description, Word

NEGATES = "negates"  # a trait, of a word that negates by its features or by its class
_NEGATIVE = frozenset(["Polarity=Neg", "PronType=Neg", NEGATION, NEGATIVE_PRONOUN])
_NOWHERE = 2**62  # the `first` of an elided word with no written word under it
# A cache of descriptions, by the language and the hashes of a word's text and tags.
_DESCRIPTIONS: dict[tuple, Description] = {}
# This bounds the cache's memory. A larger cache is emptied, and the common words are soon back.
_MOST_DESCRIPTIONS = 50_000
# These two also bound only memory and time, and change no result.
_CACHED_TRAIT_SETS = 20_000  # one for each pairing of features with classes of function words
_CACHED_LABELS = 4096  # enhanced labels are many, since they name prepositions


class WordGraph:
    """The words of a Doc, or of the sentences that a Span touches.

    Their indices count from the Doc's token `start`. `asked` has the indices of the words in the
    Doc or Span that was given, and the others are there as context.
    """

    def __init__(self, doclike: Doc | Span) -> None:
        if isinstance(doclike, Doc):
            self.doc, part, self.start = doclike, doclike, 0
            self.asked = range(len(doclike))
        else:
            self.doc, (part, self.start) = doclike.doc, excerpt(doclike)
            self.asked = range(doclike.start - self.start, doclike.end - self.start)
        self.language = self.doc.lang_
        self._fused = seamless_words(part)
        self.tokens, offsets = _read_tokens(part, self.language)  # a Word for each Token
        top = Word(-1, ("", "", "", frozenset()))
        _add_edges(part, self.tokens, offsets, top)
        has_graph = top.edges or storage.entries(self.doc, storage.EDGES)
        if not has_graph and any(word.form.strip() for word in self.tokens):
            raise ValueError(NO_GRAPH)
        self.top_down = _attach(top)  # with elided words; each head stands before its children

    def __del__(self) -> None:
        """Break the cycles among the words, which are therefore of no use without their graph.

        Left to the garbage collector, the cycles would make it walk the whole program's objects
        often, and double the time of `triples`.
        """
        for word in getattr(self, "top_down", ()):
            word.edges, word.children, word.by_relation = (), (), NO_DEPENDENTS

    def is_joined(self, word: Word) -> bool:
        """Whether no space follows the word, and its form is spelled as it stands in the text."""
        token = self.doc[self.start + word.index]
        return not token.whitespace_ and token.lower_ == word.form

    def word_span(self, word: Word | None) -> Span | None:
        return None if word is None else self.span(range(word.index, word.index + 1))

    def span(self, indices: range) -> Span:
        """The Span of these words, widened to whole written words, since half of `du` is no text
        that a reader knows. Only a pronoun that is written onto its verb stands alone."""
        start, stop = indices.start, indices.stop
        if (start in self._fused or stop - 1 in self._fused) and not self._is_clitic(indices):
            start = self._fused.get(start, indices).start
            stop = self._fused.get(stop - 1, indices).stop
        return Span(self.doc, self.start + start, self.start + stop)

    def _is_clitic(self, indices: range) -> bool:
        tokens = self.doc[self.start + indices.start : self.start + indices.stop]
        return all(token.pos_ == "PRON" and token.text == form_of(token) for token in tokens)


def _read_tokens(doc: Doc, language: str) -> tuple[list[Word], list[int]]:
    """A Word for each Token, and the Tokens' character offsets."""
    storage.check_format(doc)
    offsets, *columns = doc.to_array([IDX, ORTH, LEMMA, POS, MORPH]).reshape(-1, 5).T.tolist()
    if len(_DESCRIPTIONS) > _MOST_DESCRIPTIONS:
        _DESCRIPTIONS.clear()
    respelled = storage.entries(doc, storage.FORM)
    words: list[Word] = []
    for index, key in enumerate(zip([language] * len(doc), *columns, strict=True)):
        description = _DESCRIPTIONS.get(key)
        if description is None or offsets[index] in respelled:
            token = doc[index]
            description = _describe(
                form_of(token), token.lemma_, token.pos_, str(token.morph), language
            )
            if offsets[index] not in respelled and len(token) <= LONGEST_WORD:
                _DESCRIPTIONS[key] = description
        word = Word(index, description)
        if ONLY in word.traits and words and word.pos != "ADJ":  # "not only" does not negate
            words[-1].traits -= {NEGATES, "Polarity=Neg"}
        words.append(word)
    return words, offsets


def _describe(form: str, lemma: str, pos: str, feats: str, language: str) -> Description:
    form = form.lower()
    classes = frozenset(classes_of((form, lemma.lower()), language))
    return form, lemma, pos, _traits(feats, classes)


@lru_cache(maxsize=_CACHED_TRAIT_SETS)
def _traits(feats: str, classes: frozenset[str]) -> frozenset[str]:
    """The classes, a trait for each value of a feature, and `NEGATES` if any of them negates."""
    features = (feature.partition("=") for feature in feats.split("|") if feature)
    traits = classes.union(
        f"{name}={value}" for name, _, values in features for value in values.split(",")
    )
    return traits if traits.isdisjoint(_NEGATIVE) else traits | {NEGATES}


def _add_edges(doc: Doc, tokens: list[Word], offsets: list[int], top: Word) -> None:
    """Give each head its edges, in the order of their dependents. The roots' head is `top`."""
    stored = storage.entries(doc, storage.EDGES)
    at = dict(zip(offsets, tokens, strict=True))
    for offset in stored.keys() - at.keys():  # that of a word which was merged into another
        if (token := storage.token_at(doc, offset)) is not None:
            at[offset] = tokens[token.i]
    incoming = [(offset, at[offset], stored[offset]) for offset in sorted(stored) if offset in at]
    elided = {}
    for offset, anchored in storage.entries(doc, storage.EMPTY_NODES).items():
        for number, node in enumerate(map(StoredEmptyNode._make, anchored), start=1):
            if offset in at:
                elided[offset, number] = _elided_word(at[offset], node, doc.lang_)
                incoming.append((offset, elided[offset, number], node.edges))
    if elided:
        incoming.sort(key=lambda entry: entry[0])

    for offset, word, edges in incoming:
        is_conjunct = len(edges) > 1 and any(edge[2].startswith("conj") for edge in edges)
        for distance, number, label, confidence in edges:
            if distance is None:
                head: Word | None = top
            else:
                head = (
                    elided.get((offset + distance, number)) if number else at.get(offset + distance)
                )
            if head is None or head is word:
                continue
            if not head.edges:
                head.edges, head.by_relation = [], {}
            # A conjunct hangs on an earlier one, though it shares that one's head. Its other edges
            # get an empty label here, so that `_attach` passes over them.
            may_attach = not is_conjunct or label.startswith("conj")
            head.edges.append((word, label if may_attach else "", confidence))  # type: ignore[attr-defined]
            if not word.is_elided:
                for relation in _relations_of(label):
                    if word not in (known := head.by_relation.setdefault(relation, []))[-1:]:
                        known.append(word)


def _elided_word(anchor: Word, node: StoredEmptyNode, language: str) -> Word:
    row = Row("", *node.columns)
    description = _describe(unblank(row.form), unblank(row.lemma), unblank(row.upos), "", language)
    word = Word(anchor.index, description, is_elided=True)
    word.first, word.last = _NOWHERE, -1
    return word


@lru_cache(maxsize=_CACHED_LABELS)
def _relations_of(label: str) -> tuple[str, ...]:
    """The relations that a label counts as: `obl:agent:by` is an `obl` and an `obl:agent`."""
    parts = label.split(":")
    return (parts[0], f"{parts[0]}:{parts[1]}") if parts[1:] else (label,)


def _attach(top: Word) -> list[Word]:
    """Attach each word by its edge from the highest head. Return the words from the top down."""
    top_down = [top]
    for head in top_down:
        if head.edges:
            head.children = children = []
            for word, label, confidence in head.edges:
                if label and not word.label:
                    word.head, word.confidence = None if head is top else head, confidence
                    word.label, word.relation = label, _relations_of(label)[0]
                    children.append(word)
            top_down += children
    for word in reversed(top_down):
        if (above := word.head) is not None:
            if word.first < above.first:
                above.first = word.first
            if word.last > above.last:
                above.last = word.last
    return top_down[1:]
