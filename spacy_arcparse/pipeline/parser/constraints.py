"""The heads and labels that the user has fixed on a Doc before parsing.

They first limit where sentences may be cut, and then become a `Request` for each sentence.
Constraints that no tree can meet raise an InputError that names the tokens.
"""

from collections.abc import Iterable

import numpy as np
from spacy.tokens import Doc

from ...arrays import Indices
from ...doc import storage
from ...doc.tokens import Tokens, spanned
from ...doc.trees import ROOT, to_spacy_label
from ...errors import InputError
from ...trees.properties import find_cycle
from ..segmentation import Probabilities
from .forest import Request


class Constraints:
    """One Doc's fixed heads and labels, by token index. A root is its own head here."""

    def __init__(self, doc: Doc) -> None:
        self.doc = doc
        self.heads: dict[int, int] = {}
        self.labels: dict[int, str] = {}
        if storage.entries(doc, storage.FIXED_HEAD) or storage.entries(doc, storage.FIXED_DEP):
            stored = storage.Stored(doc)
            for index, offset in stored.by_token(storage.FIXED_HEAD).items():
                if (head := stored.index_at(stored.offsets[index] + offset)) is not None:
                    self.heads[index] = head
            self.labels = {
                i: to_spacy_label(label)
                for i, label in stored.by_token(storage.FIXED_DEP).items()
                if label
            }
        for index, label in self.labels.items():
            if label == ROOT:
                self.heads.setdefault(index, index)
            if (label == ROOT) != (self.heads.get(index) == index):
                raise self.refusal(f"only a root is labelled {ROOT}, and every root is", [index])
        for index in {*self.heads, *self.heads.values(), *self.labels}:
            if doc[index].text.isspace():
                raise self.refusal("whitespace takes no part in a tree", [index])

    def __bool__(self) -> bool:
        return bool(self.heads or self.labels)

    def bind_boundaries(self, words: Indices, flags: Indices, probabilities: Probabilities) -> None:
        """Amend the boundary flags in place, so that no sentence starts under a fixed arc, and one
        starts between any two fixed roots. Each argument is [the Doc's words]."""
        if not self.heads:
            return
        dependents, heads = np.searchsorted(words, np.array(sorted(self.heads.items())).T)
        flags[spanned(dependents, heads, len(words)) & (flags == 0)] = -1
        roots = dependents[dependents == heads].tolist()
        for left, right in zip(roots, roots[1:], strict=False):
            between = slice(left + 1, right + 1)
            if flags[between].max() == 0:
                likeliest = np.where(flags[between] == 0, probabilities[between], -1).argmax()
                flags[between.start + likeliest] = 1

    def request(self, words: Indices, first_row: int) -> Request:
        """The request to parse the tokens `words` as one sentence, in a batch where the Doc starts
        at `first_row`."""
        request = Request(words + first_row)
        ids = {index: word for word, index in enumerate(words.tolist(), 1)}
        request.labels = {
            word: self.labels[index] for index, word in ids.items() if index in self.labels
        }
        for index, word in ids.items():
            if (head := self.heads.get(index)) is None:
                continue
            if head not in ids:
                raise self.refusal("the head lies in another sentence", [index, head])
            request.heads[word] = 0 if head == index else ids[head]
        if len(roots := [index for index in ids if self.heads.get(index) == index]) > 1:
            raise self.refusal("a sentence has one root", roots)
        if cycle := find_cycle([request.heads.get(word) for word in ids.values()]):
            raise self.refusal("the heads form a cycle", [words[word - 1] for word in cycle])
        return request

    def unsatisfiable(self, request: Request, first_row: int) -> InputError:
        """The error for a request that the decoder could not meet."""
        fixed = sorted(request.labels or request.heads)
        cause = "no word can be the root, or one head would have two subjects or two objects"
        return self.refusal(cause, [request.rows[word - 1] - first_row for word in fixed])

    def refusal(self, cause: str, indices: Iterable[int]) -> InputError:
        named = ", ".join(f"{self.doc[index].text[:30]!r} (token {index})" for index in indices)
        return InputError(f"no tree meets what is fixed on {named}: {cause}")


def constraints_by_doc(tokens: Tokens) -> dict[int, Constraints]:
    """The constraints of those Docs of a batch that have any, by each Doc's number."""
    by_name = tokens.docs_by_name
    numbers = sorted({*by_name.get(storage.FIXED_HEAD, ()), *by_name.get(storage.FIXED_DEP, ())})
    return {number: own for number in numbers if (own := Constraints(tokens.docs[number]))}
