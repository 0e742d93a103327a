"""The `treebank_tagger` pipe: UPOS, XPOS, features and lemmas in one pass.

The network chooses one whole tag for each word, so the three columns always make a combination that
the treebank has. The lemmatizer, which needs no network, then reads the form and that tag. A pipe
that has learned several treebanks lists each one's tags in `cfg["treebanks"]`, until `narrow` keeps
those of one.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import LEMMA
from spacy.language import Language
from spacy.parts_of_speech import IDS as POS_IDS
from spacy.strings import get_string_id
from spacy.tokens import Doc
from spacy.training import Example, validate_get_examples
from spacy.vocab import Vocab

from ...arrays import Array, Indices, number_distinct
from ...caches import LONGEST_WORD
from ...doc.examples import ANY_LANGUAGE, TREEBANK, UNALIGNED, align, original_references
from ...doc.features import add_features
from ...doc.multiword import form_of
from ...doc.tokens import Tokens
from ...doc.words import Words
from ...errors import InputError
from ...extras import from_train_extra
from ...lang.dictionary import Dictionary, dictionary_of
from ...lemmas.lemmatizer import Lemmatizer
from ...lemmas.tagged import GoldText, TaggedForm, TaggedText
from ...lemmas.v1 import SuffixLemmatizer
from ...lemmas.word_list import WordList, read_word_list
from ...runtime.network import network_of
from ...treebank.sentence import BLANK
from ..base import GetExamples, HeadPipe, Scorer, first_rows
from ..head import Encoded, Head
from ..new_labels import confusions, likest
from .choosing import Group, best_tags
from .parts import index_parts, learn_parts
from .quotes import fill_in_quote_tags, learn_quote_tags
from .tags import COLUMNS, Columns, Tag, fullest, to_columns

# The packed lemmatizer is an attribute of the model, since `cfg` is stored as plain JSON.
_LEMMATIZER = "lemmatizer"
_SPACE_XPOS = "_SP"  # the tag of whitespace in spaCy's own pipelines
# The pipe for any language keeps only the commonest tags, since all the treebanks together have
# many that occur once.
_MOST_UNIVERSAL_TAGS = 2000
_SPACE_COLUMNS = (POS_IDS["SPACE"], get_string_id(_SPACE_XPOS), 0)


class _Tagged(NamedTuple):
    tokens: Tokens
    tags: Indices  # [words], into the pipe's tags


class TreebankTagger(HeadPipe):
    """A tagger that fills in what a Doc lacks, and prefers the tags that agree with what it has."""

    def __init__(self, nlp: Language, model: Head, name: str, *, scorer: Scorer | None) -> None:
        super().__init__(nlp, model, name, scorer)
        self._set_cfg(tags=[], lemma_rules={}, quote_tags={}, parts=[], treebanks={})

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(" ".join(filter(None, tag)) for tag in self._tags)

    def initialize(
        self,
        get_examples: GetExamples,
        *,
        nlp: Language | None = None,
        word_list: str | None = None,
    ) -> None:
        """Learn the tag set and the lemmas from the examples, and build an untrained network.

        `word_list` is a file or "spacy-lookups-data". Lemmas are checked against it.
        """
        validate_get_examples(get_examples, "TreebankTagger.initialize")
        self._give_back_shipped_weights()
        examples = list(get_examples())
        self._learn_tags(examples)
        # Lemmas belong to one treebank, and are learned when the pipe is narrowed to it.
        self.learn_lemmas([] if self.cfg["treebanks"] else examples, word_list)
        if not self._lemmatizer and not any(map(any, self._tags)):
            raise InputError("the training data has no tags, features or lemmas for the tagger")
        self._initialize_model(get_examples, nlp)

    def narrow(self, treebank: str, examples: Sequence[Example]) -> None:
        """Drop the tags and parts that the treebank does not use, with their weights."""
        among, network = self.cfg["treebanks"][treebank], network_of(self.model)
        used = sorted({part for tag in among for part in network.sizes["parts"][tag]})
        weights = network.weights()
        self._set_cfg(
            tags=[self.cfg["tags"][tag] for tag in among],
            parts=[self.cfg["parts"][part] for part in used],
            treebanks={},
        )
        network.build(**network.sizes | self._sizes())
        network.set_weights(
            {"parts.weight": weights["parts.weight"][used], "bias": weights["bias"][among]}
        )

    def widen(self, narrowed: Sequence[Self], examples: Sequence[Example]) -> None:
        """Take each tag's and each part's weights from the narrowed pipes. A tag or part that none
        of them has starts at zero."""
        network = network_of(self.model)
        weights = {name: np.zeros_like(rows) for name, rows in network.weights().items()}
        for pipe in narrowed:
            for name, rows in network_of(pipe.model).weights().items():
                places = {label: place for place, label in enumerate(self._row_labels(name))}
                for label, row in zip(pipe._row_labels(name), rows, strict=True):
                    if label in places:
                        weights[name][places[label]] = row
        network.set_weights(weights)

    def follow(self, teacher: Self) -> None:
        self._set_cfg(quote_tags=teacher.cfg["quote_tags"])
        self._set_lemmatizer(teacher._lemmatizer)

    def learn_shortcuts(self, words: Iterable[TaggedForm]) -> None:
        """Give the lemmatizer shortcuts, by which it finds the lemmas of words like these
        faster."""
        if isinstance(self._lemmatizer, Lemmatizer):
            self._set_lemmatizer(self._lemmatizer.with_shortcuts(words))

    def extend_labels(self, examples: Sequence[Example]) -> None:
        known, references = self._tags, [example.reference for example in examples]
        counts = _count_tags(references)
        new = [tag for tag in fullest({*counts, *known}) if tag not in known]
        self._set_cfg(tags=list(map(list, known + new)))
        if texts := _gold_lemmas(references):
            old = self._lemmatizer
            self._set_lemmatizer(
                old.amended(texts) if old else Lemmatizer.learn(texts, self.vocab.lang, WordList())
            )
        like = []
        if self._reads_parts:  # a new tag starts from the parts that it shares with old ones
            parts = self.cfg["parts"]
            self._set_cfg(parts=parts + sorted(learn_parts(counts) - set(parts)))
        else:
            like = likest(new, known, confusions(examples, Tag.of))
        network_of(self.model).grow(like, **self._sizes())

    def known_words(self) -> Iterable[TaggedForm]:
        """The forms that the lemmatizer has seen in its treebank, with their tags."""
        return self._lemmatizer.seen if isinstance(self._lemmatizer, Lemmatizer) else ()

    @property
    def dictionary(self) -> Dictionary:
        """The lemmatizer's dictionary, or an empty one if it has none."""
        own = self._lemmatizer
        return own.dictionary if isinstance(own, Lemmatizer) else dictionary_of("")

    def predict(self, docs: Iterable[Doc]) -> _Tagged | None:
        """The batch's words with a tag for each, or None if it has no words."""
        if not (batch := self._encode(docs)):
            return None
        rows = batch.words.rows
        given = batch.tokens.read(COLUMNS)[rows]
        fill_in_quote_tags(given, batch.words, self.cfg["quote_tags"])
        tags = np.empty_like(rows)
        for group in self._groups(batch, rows, given):
            tags[batch.words.places(group.rows)] = best_tags(batch, group, self._columns)
        return _Tagged(batch.tokens, tags)

    def set_annotations(self, docs: Iterable[Doc], scores: _Tagged | None) -> None:
        """Fill in the tags and lemmas that the Docs lack."""
        if scores is None:
            return
        docs, attributes = list(docs), [*COLUMNS, LEMMA]
        tokens = scores.tokens if scores.tokens.docs == docs else Tokens(docs)
        given = tokens.read(attributes)
        merged = np.where(given == 0, self._predicted(docs[0].vocab, scores, len(given)), given)
        for doc, (start, end) in zip(docs, pairwise(tokens.bounds), strict=True):
            doc.from_array(attributes, merged[start:end])

    def _predicted(self, vocab: Vocab, tagged: _Tagged, n_tokens: int) -> Columns:
        """[tokens, 4]: the keys of the tag's columns and of the lemma."""
        words, tags = tagged.tokens.words, tagged.tags
        for tag in map(self._tags.__getitem__, set(tags.tolist())):
            vocab.strings.add(tag.xpos)
            if tag.feats:
                add_features(vocab, tag.feats)
        keys = np.zeros((n_tokens, len(COLUMNS) + 1), np.uint64)
        if len(words.rows) < n_tokens:
            vocab.strings.add(_SPACE_XPOS)
            keys[:, :-1] = _SPACE_COLUMNS
        keys[words.rows, :-1] = self._columns[tags]
        if self._lemmatizer:
            keys[words.rows, -1] = self._lemma_keys(self._lemmatizer, vocab, words, tags)
        return keys

    def _lemma_keys(
        self, lemmatizer: Lemmatizer | SuffixLemmatizer, vocab: Vocab, words: Words, tags: Indices
    ) -> NDArray[np.uint64]:
        """The key of each word's lemma. A token that is too long to be a word is its own lemma.

        The lemmatizer never sees such a token, since its time grows with the square of a word's
        length, and its caches would keep the token.
        """
        n_tags = len(self._tags)
        pairs, kinds = number_distinct((words.types * n_tags + tags).tolist())
        forms = [words.forms[pair // n_tags] for pair in pairs]
        shown, too_long = forms, []
        if max(map(len, words.forms)) > LONGEST_WORD:
            too_long = [kind for kind, form in enumerate(forms) if len(form) > LONGEST_WORD]
            shown = [form if len(form) <= LONGEST_WORD else BLANK for form in forms]
        plain_tags = [self._plain_tags[pair % n_tags] for pair in pairs]
        lemmas = lemmatizer.lemmas(TaggedText(shown, plain_tags, kinds.tolist(), words.paragraphs))
        for kind in too_long:
            lemmas.of_kinds[kind] = forms[kind]
        keys = np.array(list(map(vocab.strings.add, lemmas.of_kinds)), np.uint64)[kinds]
        for word, lemma in lemmas.in_context.items():
            if len(forms[kinds[word]]) <= LONGEST_WORD:
                keys[word] = vocab.strings.add(lemma)
        return keys

    def _loss(self, batch: Encoded, examples: list[Example]) -> Array:
        rows, gold = [], []
        for example, first in zip(examples, first_rows(batch.docs), strict=True):
            aligned = align(example)
            words = aligned.words[aligned.to_gold[aligned.words] != UNALIGNED]
            rows.append(words + first)
            gold.append(example.reference.to_array(COLUMNS)[aligned.to_gold[words]])
        groups = self._groups(batch, np.concatenate(rows), np.concatenate(gold))
        return from_train_extra("training.losses.tagger.tag_loss")(batch, groups, self._columns)

    def _groups(self, batch: Encoded, rows: Indices, known: Columns) -> Iterator[Group]:
        """Group the words by the tags that they may get: those of their Doc's treebank, if the pipe
        has several."""
        if not self._by_treebank:
            yield Group(rows, known, None)
            return
        names = [doc.user_data.get(TREEBANK, ANY_LANGUAGE) for doc in batch.docs]
        of_rows = np.repeat(names, list(map(len, batch.docs)))[rows]
        for name in sorted(set(of_rows)):
            is_member = of_rows == name
            yield Group(rows[is_member], known[is_member], self._by_treebank.get(name))

    def _learn_tags(self, examples: Sequence[Example]) -> None:
        references = defaultdict(list)
        for example in examples:
            references[example.predicted.user_data.get(TREEBANK, "")].append(example.reference)
        if any(references) and not self._reads_parts:
            raise InputError("for several treebanks, the tagger needs TagPartsClassifier.v1")
        counts = {name: _count_tags(docs) for name, docs in references.items()}
        if ANY_LANGUAGE in counts:
            commonest = counts[ANY_LANGUAGE].most_common(_MOST_UNIVERSAL_TAGS)
            counts[ANY_LANGUAGE] = Counter(dict(commonest))
        by_treebank = {name: fullest(set(counts[name])) for name in counts}
        tags = sorted(set().union(*by_treebank.values()))
        places = {tag: place for place, tag in enumerate(tags)}
        parts = set().union(*map(learn_parts, counts.values())) if self._reads_parts else ()
        self._set_cfg(
            tags=list(map(list, tags)),
            parts=sorted(parts),
            treebanks={name: list(map(places.get, by_treebank[name])) for name in counts if name},
        )

    def learn_lemmas(self, examples: Sequence[Example], word_list: str | None = None) -> None:
        """Learn all that needs no network: the lemmatizer, and the tags of curly quotes."""
        self._set_cfg(quote_tags=learn_quote_tags(example.reference for example in examples))
        texts = _gold_lemmas(original_references(examples))
        words = read_word_list(word_list, self.vocab.lang)
        self._set_lemmatizer(Lemmatizer.learn(texts, self.vocab.lang, words) if texts else None)

    @property
    def _reads_parts(self) -> bool:
        return self.model.attrs.get("reads_parts", False)

    def _row_labels(self, weight: str) -> Sequence[Tag | str]:
        """What each row of the weight of this name stands for."""
        return self.cfg["parts"] if weight.startswith("parts.") else self._tags

    def _read_cfg(self) -> None:
        self._tags = list(map(Tag._make, self.cfg["tags"]))
        self._columns = to_columns(self._tags)
        # Tags go into the keys of a cache, where named tuples would slow the garbage collector.
        self._plain_tags = [(tag.upos, tag.xpos, tag.feats) for tag in self._tags]
        self._by_treebank = {name: np.array(tags) for name, tags in self.cfg["treebanks"].items()}
        self._lemmatizer: Lemmatizer | SuffixLemmatizer | None = None
        if self.cfg["lemma_rules"]:
            self._lemmatizer = SuffixLemmatizer(self.cfg["lemma_rules"])
        elif packed := self.model.attrs.get(_LEMMATIZER):
            self._lemmatizer = Lemmatizer(packed)

    def _set_lemmatizer(self, lemmatizer: Lemmatizer | SuffixLemmatizer | None) -> None:
        packed = lemmatizer.to_bytes() if isinstance(lemmatizer, Lemmatizer) else b""
        self.model.attrs[_LEMMATIZER] = packed
        self._set_cfg(
            lemma_rules=lemmatizer.rules if isinstance(lemmatizer, SuffixLemmatizer) else {}
        )

    def _sizes(self) -> dict[str, Any]:
        sizes: dict[str, Any] = {"n_tags": len(self._tags)}
        if self._reads_parts:
            parts = self.cfg["parts"]
            sizes |= {"n_parts": len(parts), "parts": index_parts(self._tags, parts)}
        return sizes


def _count_tags(references: Iterable[Doc]) -> Counter[Tag]:
    return Counter(Tag.of(token) for doc in references for token in doc if not token.text.isspace())


def _gold_lemmas(references: Iterable[Doc]) -> list[GoldText]:
    """The tagged words and their lemmas, for each Doc that has any lemmas."""
    return [
        [
            (TaggedForm.of(form_of(token), *Tag.of(token)), token.lemma_)
            for token in doc
            if not token.text.isspace() and len(token) <= LONGEST_WORD
        ]
        for doc in references
        if doc.has_annotation(LEMMA)
    ]
