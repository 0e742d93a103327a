"""The official UD metrics, with empty nodes collapsed as in IWPT 2021."""

import unicodedata
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass

from ..eud.empty_nodes import collapse
from ..eud.tree import Arc, universal
from .alignment import Analysis, align_words
from .sentence import BLANK, Row

_ROOT, _UNALIGNED = -1, -2
_UNIVERSAL_FEATURES = frozenset(
    [
        "Abbr",
        "Animacy",
        "Aspect",
        "Case",
        "Definite",
        "Degree",
        "Evident",
        "Foreign",
        "Gender",
        "Mood",
        "NumType",
        "Number",
        "Person",
        "Polarity",
        "Polite",
        "Poss",
        "PronType",
        "Reflex",
        "Tense",
        "VerbForm",
        "Voice",
    ]
)


@dataclass
class Counts:
    """How many items are correct, and how many the gold and the system analysis have."""

    correct: int = 0
    gold: int = 0
    system: int = 0

    def add(self, gold: Iterable[Hashable], system: Iterable[Hashable]) -> "Counts":
        """Count the distinct items of both sides and those that they share, and return self."""
        expected, found = set(gold), set(system)
        self.correct += len(expected & found)
        self.gold += len(expected)
        self.system += len(found)
        return self

    @property
    def precision(self) -> float:
        return self.correct / (self.system or 1)

    @property
    def recall(self) -> float:
        return self.correct / (self.gold or 1)

    @property
    def f1(self) -> float:
        return 2 * self.correct / (self.gold + self.system or 1)


class Comparison:
    """A system's analysis, aligned with the gold one. Words are indices into `Analysis.words`."""

    def __init__(self, gold: Analysis, system: Analysis) -> None:
        self.gold, self.system = gold, system
        self.to_gold = align_words(gold, system)

    def scores(self, *, punctuation: bool = True) -> dict[str, float]:
        """Each metric's F1 in percent, under the official scorer's names. Without `punctuation`,
        UAS and LAS leave punctuation out."""
        gold, system = self.gold, self.system
        attached = {
            at_system: at_gold
            for at_system, at_gold in self.to_gold.items()
            if self.has_right_head(at_system)
            and (punctuation or not is_punctuation(gold.words[at_gold].form))
        }
        counts = {
            "Tokens": Counts().add(gold.token_spans, system.token_spans),
            "Sentences": Counts().add(gold.sentence_spans, system.sentence_spans),
            "Words": self._agreeing(self.to_gold, lambda *_: True),
            "UPOS": self._agreeing(self.to_gold, lambda a, b: a.upos == b.upos),
            "UFeats": self._agreeing(
                self.to_gold, lambda a, b: universal_features(a) == universal_features(b)
            ),
            "Lemmas": self._agreeing(self.to_gold, lambda a, b: a.lemma in (BLANK, b.lemma)),
            "UAS": self._agreeing(attached, lambda *_: True),
            "LAS": self._agreeing(attached, same_relation),
            **self._enhanced(),
        }
        if not punctuation:
            for name in ("UAS", "LAS"):
                counts[name].gold -= sum(is_punctuation(word.form) for word in gold.words)
                counts[name].system -= sum(is_punctuation(word.form) for word in system.words)
        return {name: round(100 * count.f1, 2) for name, count in counts.items()}

    def has_right_head(self, word: int) -> bool:
        """Whether an aligned system word has the gold head."""
        head = self.system.words[word].row.head
        gold_head = self.gold.words[self.to_gold[word]].row.head
        if BLANK in (head, gold_head):
            return False
        expected = node_index(
            self.gold, self.gold.words[self.to_gold[word]].sentence, int(gold_head)
        )
        return self.gold_node(self.system.words[word].sentence, int(head)) == expected

    def gold_node(self, sentence: int, word_id: int) -> int:
        """The gold index of a word of a system sentence. It is negative for the root and for an
        unaligned word."""
        if not word_id:
            return _ROOT
        return self.to_gold.get(node_index(self.system, sentence, word_id), _UNALIGNED)

    def _agreeing(self, pairs: dict[int, int], agree: Callable[[Row, Row], bool]) -> Counts:
        """Count the `pairs`, from system word to gold word, for which `agree(gold, system)`
        holds."""
        gold, system = self.gold.words, self.system.words
        correct = sum(
            agree(gold[at_gold].row, system[at_system].row) for at_system, at_gold in pairs.items()
        )
        return Counts(correct, len(gold), len(system))

    def _enhanced(self) -> dict[str, Counts]:
        expected: dict[tuple[int, int], list[str]] = {}
        for sentence, arc in _arcs(self.gold):
            pair = (
                node_index(self.gold, sentence, arc.head),
                node_index(self.gold, sentence, arc.dependent),
            )
            expected.setdefault(pair, []).append(arc.label)
        found = _arcs(self.system)
        loose, exact = (Counts(0, sum(map(len, expected.values())), len(found)) for _ in range(2))
        for sentence, arc in found:
            pair = self.gold_node(sentence, arc.head), self.gold_node(sentence, arc.dependent)
            for label in expected.get(pair, ()):
                exact.correct += label == arc.label
                loose.correct += universal_path(label) == universal_path(arc.label)
        return {"EULAS": loose, "ELAS": exact}


def node_index(analysis: Analysis, sentence: int, word_id: int) -> int:
    """The index in `analysis.words` of a sentence's word, or a negative one for the root."""
    return analysis.first_words[sentence] + word_id - 1 if word_id else _ROOT


def same_relation(gold: Row, system: Row) -> bool:
    return universal(gold.deprel) == universal(system.deprel)


def is_punctuation(form: str) -> bool:
    """Whether the form is punctuation, as scores on the Penn Treebank define it. Backticks count,
    because quotes are written with them there."""
    return all(
        character == "`" or unicodedata.category(character).startswith("P") for character in form
    )


def universal_path(label: str) -> str:
    """The label with only the universal relation of each step: `conj:and>obl:in` gives
    `conj>obl`."""
    return ">".join(map(universal, label.split(">")))


def _arcs(analysis: Analysis) -> list[tuple[int, Arc]]:
    sentences = enumerate(analysis.sentences)
    return [(index, arc) for index, sentence in sentences for arc in collapse(sentence.graph())]


def universal_features(row: Row) -> list[str]:
    """The row's features that the official scorer compares, sorted."""
    return sorted(f for f in row.feats.split("|") if f.partition("=")[0] in _UNIVERSAL_FEATURES)
