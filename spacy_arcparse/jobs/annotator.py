"""Running a pipeline over sentences and passages in batches. Faults are told by file and line."""

import itertools
import sys
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
from spacy.attrs import SENT_START
from spacy.language import Language
from spacy.tokens import Doc

from ..doc import storage
from ..doc.from_treebank import sentences_to_doc
from ..doc.sentences import word_indices
from ..doc.to_treebank import batch_to_sentences
from ..errors import InputError
from ..files.streams import source_name
from ..files.text import Passage, check_length
from ..pipeline.segmentation import ForcedCutWarning
from ..treebank.reader import OnInvalid
from ..treebank.sentence import BLANK, Row, Sentence

_BATCH_WORDS = 8000  # limits the Docs that the pipeline holds at a time
_Item = Sentence | Passage
_Batch = list[tuple[_Item, Doc]]
_TAG_COLUMNS = ("lemma", "upos", "xpos", "feats")


class Annotator:
    """Parses passages of text, and sentences whose words and tags are given.

    With `keep_heads`, a sentence's given heads and labels stay too. An item that cannot be parsed
    raises an InputError, unless `on_invalid` is there to take the error.
    """

    def __init__(
        self,
        nlp: Language,
        *,
        keep_heads: bool = False,
        confidence: bool = False,
        on_invalid: OnInvalid | None = None,
    ) -> None:
        self.nlp = nlp
        self.keep_heads, self.confidence, self.on_invalid = keep_heads, confidence, on_invalid
        self._predicts_graphs = "eud_tree_splitter" in {
            nlp.pipe_factories[name] for name in nlp.pipe_names
        }
        self._numbers = itertools.count(1)

    def annotate(
        self, items: Iterable[_Item], path: str, *, by_line: bool = False
    ) -> Iterator[Sentence]:
        """The parsed sentences. With `by_line`, each passage is exactly one sentence.

        A blank passage with comments, which is an empty document, gives a sentence without rows.
        """
        for item, sentences in self._exported(self._batches(items, path, by_line)):
            if isinstance(item, Passage):
                if item.comments:
                    sentences = sentences or [Sentence([], [])]
                    sentences[0].comments[:0] = item.comments
                yield from (replace(sentence, line=item.line) for sentence in sentences)
            elif len(sentences) == 1:
                yield _with_given_tags(sentences[0], item)
            else:
                raise item.error(item.rows[0], "the pipeline has cut this sentence in two")

    def docs(
        self, items: Iterable[_Item], path: str, *, by_line: bool = False
    ) -> Iterator[tuple[_Item, Doc]]:
        """Each item with its parsed Doc, in the order of the items."""
        return itertools.chain.from_iterable(self._batches(items, path, by_line))

    def _batches(self, items: Iterable[_Item], path: str, by_line: bool) -> Iterator[_Batch]:
        """The parsed batches. One is empty if all of its items were refused."""
        # spaCy's minibatch_by_words would let a long Doc overtake the ones before it.
        batch, words = [], 0
        for item, doc in self._unparsed(items, path, by_line):
            batch.append((item, doc))
            words += len(doc)
            if words >= _BATCH_WORDS:
                yield list(self._process(batch, source_name(path)))
                batch, words = [], 0
        if batch:
            yield list(self._process(batch, source_name(path)))

    def _exported(self, batches: Iterable[_Batch]) -> Iterator[tuple[_Item, list[Sentence]]]:
        """Each item with the sentences of its Doc."""
        for batch in filter(None, batches):
            items, docs = zip(*batch, strict=True)
            sentences = batch_to_sentences(docs, confidence=self.confidence, numbers=self._numbers)
            yield from zip(items, sentences, strict=True)

    def _unparsed(
        self, items: Iterable[_Item], path: str, by_line: bool
    ) -> Iterator[tuple[_Item, Doc]]:
        for item in items:
            if isinstance(item, Sentence):
                yield item, self._sentence_doc(item)
                continue
            doc = self.nlp.tokenizer(item.text)
            if item.is_cut:
                _warn(source_name(path), item.line, "a paragraph without sentence ends was cut")
            if by_line:
                try:
                    check_length(len(word_indices(doc)), path, item.line)
                except InputError as error:
                    self._refuse(error)
                    continue
                doc.from_array([SENT_START], np.where(np.arange(len(doc)), -1, 1).astype(np.uint64))
            yield item, doc

    def _sentence_doc(self, sentence: Sentence) -> Doc:
        """A Doc with the sentence's words and tags, and without what is to be predicted."""
        cleared = {} if self.keep_heads else {"head": BLANK, "deprel": BLANK}
        rows = sentence.rows
        if self._predicts_graphs or not self.keep_heads:
            # Empty nodes are part of the graph.
            rows = [row._replace(deps=BLANK, **cleared) for row in rows if not row.is_empty_node]
        doc = sentences_to_doc(self.nlp.vocab, [replace(sentence, rows=rows)])
        if self.keep_heads:
            offsets = [doc[index].idx for index in word_indices(doc).tolist()]
            heads, labels = {}, {}
            for offset, word, head in zip(offsets, sentence.words, sentence.heads, strict=True):
                if head is not None:
                    heads[offset] = offsets[head - 1] - offset if head else 0
                if word.deprel != BLANK:
                    labels[offset] = word.deprel
            storage.put_all(doc, {storage.FIXED_HEAD: heads, storage.FIXED_DEP: labels})
        return doc

    def _process(self, batch: _Batch, source: str) -> Iterator[tuple[_Item, Doc]]:
        try:
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always", ForcedCutWarning)
                docs = list(self.nlp.pipe((doc for _, doc in batch), batch_size=len(batch)))
        except InputError as error:
            if len(batch) == 1:
                self._refuse(InputError.at(source, batch[0][0].line, str(error)))
            else:  # parse each item alone, to find the one at fault
                for pair in batch:
                    yield from self._process([pair], source)
            return
        for warning in caught:
            culprit = getattr(warning.message, "doc", None)
            _warn(
                source,
                next((item for item, doc in batch if doc is culprit), batch[0][0]).line,
                str(warning.message),
            )
        yield from zip((item for item, _ in batch), docs, strict=True)

    def _refuse(self, error: InputError) -> None:
        if self.on_invalid is None:
            raise error
        self.on_invalid(error)


def _warn(source: str, line: int, message: str) -> None:
    print(f"{source}:{line}: warning: {message}", file=sys.stderr)


def _with_given_tags(parsed: Sentence, given: Sentence) -> Sentence:
    """The parsed sentence with the given lemmas and tags put back, even those that a Doc cannot
    hold or that a pipe has replaced."""

    def keep(row: Row) -> Row:
        if not row.is_word:
            return row
        word = given.words[int(row.id) - 1]._asdict()
        return row._replace(
            **{column: word[column] for column in _TAG_COLUMNS if word[column] != BLANK}
        )

    return replace(parsed, rows=[keep(row) for row in parsed.rows])
