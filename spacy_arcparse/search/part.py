"""A part of a corpus as NumPy arrays, with its words' attributes and its edges.

A part has whole sentences, and a word is its row in the part. Strings stay dictionary-encoded, so a
pattern's value is tested once for each different string, and not once for each word.
"""

import json
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Indices
from ..eud.graph import NodeId
from ..files.parquet_reading import WordTable
from ..treebank.documents import load_fields
from ..treebank.sentence import BLANK, split_deps
from .pattern import (
    ANCESTOR,
    DESCENDANT,
    FORM_OR_LEMMA,
    ROOT,
    TOKEN,
    Attribute,
    Pattern,
    Word,
    feature_in,
)
from .verbs import JOINT, PARTICLE, whole_lemma

with suppress(ImportError):  # it is in an extra, which `Corpus` asks for
    import pyarrow
    import pyarrow.compute

Flags = NDArray[np.bool_]
DOCUMENT = "document"
ROOT_NODE = -1
_EMPTY = 2**16  # as a number, the empty node 5.1 is 5 + 1 * _EMPTY


class Coded(NamedTuple):
    """A column of strings, as a code for each row that indexes `values`.

    The last value is null, so the code -1 stands for a blank.
    """

    values: Any  # a PyArrow array
    codes: Indices

    @classmethod
    def of(cls, column: Any) -> "Coded":
        array = column.combine_chunks() if hasattr(column, "combine_chunks") else column
        if not pyarrow.types.is_dictionary(array.type):
            array = array.cast(pyarrow.string()).dictionary_encode()
        values = pyarrow.concat_arrays(
            [array.dictionary.cast("string"), pyarrow.nulls(1, "string")]
        )
        return cls(values, array.indices.fill_null(-1).to_numpy())

    def mapped(self, change: Callable[[str], str | None]) -> "Coded":
        """The column with each value changed. Values may then repeat, and "" becomes a blank."""
        values = [value and change(value) or None for value in self.values.to_pylist()]
        return self._replace(values=pyarrow.array(values, "string"))

    def replaced(self, rows: Iterable[int], values: list[str | None]) -> "Coded":
        """The column with these rows set to these values."""
        codes = self.codes.copy()
        codes[list(rows)] = np.arange(len(values)) + len(self.values)
        more = pyarrow.array([*values, None], "string")
        return Coded(pyarrow.concat_arrays([self.values, more]), codes)

    def where(self, fits: Callable[[str], bool], literal: str | None = None) -> Flags:
        """For each row, whether its value passes `fits`, which gets "" for a blank.

        With `literal`, the rows are compared with that, and `fits` is never called. So
        `where(bool, "VERB")` flags the rows that equal "VERB".
        """
        if literal is None:
            return np.array([fits(value or "") for value in self.values.to_pylist()])[self.codes]
        is_equal = pyarrow.compute.equal(self.values, literal).fill_null(False)
        return is_equal.to_numpy(zero_copy_only=False)[self.codes]

    def at(self, rows: Any) -> list[str | None]:
        return self.values.take(self.codes[rows] % len(self.values)).to_pylist()


class Edges(NamedTuple):
    """Edges, sorted by dependent. A head that is past the part's last row is an empty node."""

    dependents: Indices
    heads: Indices  # or ROOT_NODE
    labels: Coded


class Part:
    """Some whole sentences of a corpus. Its edges are the graph's, or with `tree` the tree's."""

    def __init__(self, words: WordTable, *, tree: bool) -> None:
        self.words, self._table, self._is_tree = words, words.table, tree
        self.size, lengths = len(words.table), np.diff(words.bounds)
        self.sentence = np.arange(len(lengths)).repeat(lengths)  # [words]
        # [words] each: the first row of its sentence, and that of the next sentence.
        self.start, self.end = words.bounds[:-1].repeat(lengths), words.bounds[1:].repeat(lengths)
        self._columns: dict[str, Coded] = {}
        self._empty_nodes: dict[tuple[int, int], int] = {}  # by first row and number

    def column(self, name: str) -> Coded:
        """A column of the file. The accents in forms and lemmas are composed."""
        if name not in self._columns:
            coded = Coded.of(self._table[name])
            is_text = name in ("form", "lemma")
            self._columns[name] = _composed(coded) if is_text else coded
        return self._columns[name]

    def attribute(self, name: str) -> Coded:
        """Each word's value, to group by. A verb's lemma has its particle."""
        if name == "lemma":
            return self._whole_lemmas
        if name == TOKEN:
            return self._tokens
        if name[0].isupper():
            return self.column("feats").mapped(lambda feats: feature_in(feats, name))
        return self.column(name)

    def field(self, name: str) -> Coded:
        """For each word, its document's ID or a field of its document, as text."""
        if name == DOCUMENT:
            return self.column(DOCUMENT)
        field = name.removeprefix(f"{DOCUMENT}.")
        return self.column("fields").mapped(lambda text: field_text(load_fields(text).get(field)))

    def field_names(self) -> set[str]:
        texts = filter(None, self.column("fields").values.to_pylist())
        return {name for text in texts for name in load_fields(text)}

    def fits(self, word: Word) -> Flags:
        """[words]: whether each fits this word of a pattern."""
        fitting = np.ones(self.size, bool)
        for attribute in word.attributes:
            fitting &= self.has(attribute) != attribute.is_negated
        return fitting != word.is_negated

    def has(self, attribute: Attribute) -> Flags:
        """[words]: whether each has the attribute's value, ignoring whether it is negated."""
        if attribute.name == ROOT:
            is_root = np.zeros(self.size, bool)
            is_root[self.edges.dependents[self.edges.heads == ROOT_NODE]] = True
            return is_root
        if attribute.is_feature:
            return self.column("feats").where(attribute.fits)
        names = ("form", "lemma", TOKEN) if attribute.name == FORM_OR_LEMMA else [attribute.name]
        columns = list(map(self.attribute, names))
        if "lemma" in names:  # a verb also matches its lemma without the particle
            columns.append(self.column("lemma"))
        found = [own.where(attribute.fits, attribute.value.literal) for own in columns]
        return np.logical_or.reduce(found)

    def is_punctuation(self) -> Flags:
        by_tag, by_label = self.column("upos").where(bool, "PUNCT"), self.column("deprel")
        return by_tag | by_label.where(bool, "punct")

    @cached_property
    def edges(self) -> Edges:
        """The edges into words, except loops and those whose head is outside the sentence."""
        if self._is_tree:
            heads = self._table["head"].fill_null(-1).to_numpy().astype(np.int64)
            return self._placed(np.arange(self.size), heads, self.column("deprel"))
        lists = self._table["edges"].combine_chunks()
        dependents = pyarrow.compute.list_parent_indices(lists).to_numpy()
        edges = lists.flatten()
        heads, empty = (edges.field(name).to_numpy().astype(np.int64) for name in ("head", "empty"))
        return self._placed(dependents, heads + _EMPTY * empty, Coded.of(edges.field("label")))

    @cached_property
    def edges_of_all_nodes(self) -> tuple[Indices, Indices]:
        """The dependents and their heads, with the edges into empty nodes and without roots."""
        pairs = [(self.edges.dependents, self.edges.heads)]
        if not self._is_tree:
            for start, other in self._other_rows(".", "deps"):
                node = self._node(start, NodeId.parse(other["id"]))
                ids = (NodeId.parse(head) for head, _ in split_deps(other["deps"]))
                above = [self._node(start, head) for head in ids]
                pairs.append((np.full(len(above), node), np.array(above, np.int64)))
        dependents, heads = map(np.concatenate, zip(*pairs, strict=True))
        return dependents[heads != ROOT_NODE], heads[heads != ROOT_NODE]

    @property
    def n_nodes(self) -> int:
        """The number of words and empty nodes. Read the edges first, which find the empty nodes."""
        return self.size + len(self._empty_nodes)

    @cached_property
    def multiword_tokens(self) -> list[tuple[range, str]]:
        """For each multiword token, the rows of its words and its form."""
        found = []
        for start, other in self._other_rows("-", "form"):
            first, last = map(int, other["id"].split("-"))
            rows = range(start + first - 1, min(start + last, int(self.end[start])))
            found.append((rows, unicodedata.normalize("NFC", other["form"])))
        return found

    def _placed(self, dependents: Indices, numbers: Indices, labels: Coded) -> Edges:
        """Edges whose heads are rows of the part, from the heads' `numbers` in their sentences."""
        starts = self.start[dependents]
        heads = np.where(numbers > 0, starts + numbers - 1, ROOT_NODE)
        is_empty = numbers >= _EMPTY
        is_kept = is_empty | (numbers >= 0) & (heads < self.end[dependents]) & (heads != dependents)
        for edge in np.flatnonzero(is_empty).tolist():
            empty, word = divmod(int(numbers[edge]), _EMPTY)
            heads[edge] = self._node(int(starts[edge]), NodeId(word, empty))
        if is_kept.all():
            return Edges(dependents, heads, labels)
        return Edges(
            dependents[is_kept], heads[is_kept], Coded(labels.values, labels.codes[is_kept])
        )

    def _node(self, start: int, node: NodeId) -> int:
        """The part's number for a node of the sentence that begins at the row `start`."""
        if node.empty:
            key = start, node.word + _EMPTY * node.empty
            return self._empty_nodes.setdefault(key, self.n_nodes)
        return start + node.word - 1 if 0 < node.word <= self.end[start] - start else ROOT_NODE

    def _other_rows(self, mark: str, column: str) -> list[tuple[int, dict[str, str]]]:
        """The multiword tokens (`mark` is "-") or the empty nodes ("."). Each comes as the first
        row of its sentence, and a dict with its ID and its cell in `column`."""
        lists = self._table["other_rows"].combine_chunks()
        starts, rows = pyarrow.compute.list_parent_indices(lists), lists.flatten()
        is_wanted = pyarrow.compute.match_substring(rows.field("id"), mark)
        ids, cells = (rows.field(name).filter(is_wanted).to_pylist() for name in ("id", column))
        found = zip(starts.filter(is_wanted).to_pylist(), ids, cells, strict=True)
        return [(start, {"id": own, column: cell or BLANK}) for start, own, cell in found]

    @cached_property
    def _tokens(self) -> Coded:
        """Each word's token as it is written. Of a multiword token, only the first word has it."""
        rows = [row for span, _ in self.multiword_tokens for row in span]
        forms = [
            form if row == span.start else None
            for span, form in self.multiword_tokens
            for row in span
        ]
        return self.column("form").replaced(rows, forms)

    @cached_property
    def _whole_lemmas(self) -> Coded:
        lemmas, edges = self.column("lemma"), self.edges
        has_joint = pyarrow.compute.match_substring(lemmas.values, JOINT).fill_null(False)
        is_joined = has_joint.to_numpy(zero_copy_only=False)[lemmas.codes]
        particles: dict[int, list[str]] = defaultdict(list)
        for row in np.flatnonzero(is_joined & self.column("upos").where(bool, "VERB")).tolist():
            particles[row] = []
        is_word = (edges.heads != ROOT_NODE) & (edges.heads < self.size)
        chosen = np.flatnonzero(edges.labels.where(bool, PARTICLE) & is_word)
        forms = self.column("form").at(edges.dependents[chosen])
        for verb, form in zip(edges.heads[chosen].tolist(), forms, strict=True):
            particles[verb].append(form or "")
        verbs = zip(lemmas.at(list(particles)), particles.values(), strict=True)
        return lemmas.replaced(particles, [own and whole_lemma(own, parts) for own, parts in verbs])


def columns_for(pattern: Pattern, grouped: Iterable[str] = (), *, tree: bool) -> set[str]:
    """The file's columns that a Part needs for the pattern, and for these further attributes."""
    columns = {"deprel"} if tree else {"edges"}
    for name in (*(attribute.name for attribute in pattern.attributes), *grouped):
        if name in ("lemma", FORM_OR_LEMMA):
            columns |= {"lemma", "form", "upos"}
        if name in ("form", TOKEN, FORM_OR_LEMMA):
            columns |= {"form", "other_rows.id", "other_rows.form"}
        if name in ("upos", "xpos", "deprel"):
            columns.add(name)
        if name[0].isupper():
            columns.add("feats")
    ways = {link.operator.way for link in pattern.relations.all_links()}
    if not tree and ways & {DESCENDANT, ANCESTOR}:
        columns |= {"other_rows.id", "other_rows.deps"}
    return columns


def field_text(value: Any) -> str | None:
    """A field's value as text: a string as it is, and any other value as JSON."""
    if value is None or isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _composed(coded: Coded) -> Coded:
    # Korean letters compose too, though they are no marks.
    may_change = pyarrow.compute.match_substring_regex(coded.values, "[\\p{M}\u1100-\u11ff]")
    if not pyarrow.compute.any(may_change).as_py():
        return coded
    return coded.mapped(lambda value: unicodedata.normalize("NFC", value))
