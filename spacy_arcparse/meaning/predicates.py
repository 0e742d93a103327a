"""What a clause says besides its roles: whether it is negated, meant, or asked, and by whom."""

from collections.abc import Iterator
from typing import Literal

from spacy.tokens import Token

from ..doc.graph import Node
from .function_words import DO_HAVE_BE, IF, NEGATIONS, NEGATIVE_PRONOUNS, ONLY
from .phrases import Phrases, has_relation

Mood = Literal["statement", "question", "command", "condition"]
SUBJECTS = ("nsubj", "csubj")
_CLAUSES = ("root", "conj", "parataxis", "ccomp", "xcomp", "csubj", "advcl", "acl")
_SIDE_BY_SIDE = ("conj", "parataxis")
_QUESTION_MARKS = frozenset("?¿？؟\u037e")


class Predicates:
    def __init__(self, phrases: Phrases) -> None:
        self._phrases = phrases
        self._dependents = phrases.dependents
        self._head_of, self._label_of = phrases.head_of, phrases.label_of

    def is_predicate(self, node: Node) -> bool:
        if self._dependents(node, *SUBJECTS, "obj", "iobj", "cop"):
            return True
        return node.pos_ == "VERB" and has_relation(self._label_of(node), *_CLAUSES)

    def governor(self, node: Node) -> Node | None:
        """The predicate that it depends on. Clauses that stand side by side have the same."""
        while (head := self._head_of(node)) is not None:
            if self.is_predicate(head) and not has_relation(self._label_of(node), *_SIDE_BY_SIDE):
                return head
            node = head
        return None

    def subjects(self, node: Node) -> list[Token]:
        """In "the problem is that she left", the outer subject is not the one who left."""
        outer = self._dependents(node, "nsubj:outer", "csubj:outer")
        subjects = [word for word in self._dependents(node, *SUBJECTS) if word not in outer]
        # A participle, as in "a book written by Ada", has no edge to its noun.
        is_participle = self._label_of(node) == "acl" and not self._dependents(node, "mark")
        if not subjects and is_participle and isinstance(noun := self._head_of(node), Token):
            return [noun]
        return subjects

    def is_negated(self, node: Node) -> bool:
        # A controlled or relative clause only borrows its "nobody".
        arguments = self._dependents(node, "nsubj", "obj", "iobj")
        holders = {node, *self._firsts(node)}
        if any(self._head_of(own) in holders and self._is_nobody(own) for own in arguments):
            return True
        return any(map(self._has_negation, self._sharing_auxiliaries(node)))

    def modal(self, node: Node) -> Token | None:
        """UD has no universal mark for one. It is an auxiliary that goes with an infinitive."""
        for verb in self._sharing_auxiliaries(node):
            has_infinitive = any("VerbForm=Inf" in word.morph for word in self._verbs(verb))
            of_form = self._dependents(verb, "aux:pass", "aux:tense", "aux:caus", "aux:q")
            for word in self._dependents(verb, "aux"):
                is_plain = word in of_form or word in DO_HAVE_BE or negates(word)
                if "VerbType=Mod" in word.morph or (has_infinitive and not is_plain):
                    return word
        return None

    def mood(self, node: Node) -> Mood:
        """An infinitive has that of the verb that controls it."""
        while has_relation(self._label_of(self._first(node)), "xcomp"):
            if (head := self._head_of(self._first(node))) is None:
                break
            node = head
        verbs = [word for verb in self._sharing_auxiliaries(node) for word in self._verbs(verb)]
        moods = {mood for word in verbs for mood in word.morph.get("Mood", [])}
        if moods & {"Imp", "Jus"}:
            return "command"
        marks = self._dependents(node, "mark") or self._dependents(self._first(node), "mark")
        if any(mark in IF or mark.lower_ == "whether" for mark in marks):
            is_reported = has_relation(self._label_of(self._first(node)), "ccomp", "csubj", "acl")
            return "question" if is_reported else "condition"
        if self._has_question_mark(node) or self._has_question_word(node):
            return "question"
        return "condition" if "Cnd" in moods else "statement"

    def agreement(self, node: Node, feature: Literal["Person", "Number"]) -> str | None:
        """That of the grammatical subject, which a verb may show where no subject is written."""
        for verb in self._sharing_subject(node):
            subjects = self.subjects(verb)
            is_joined = any(self._dependents(word, "conj") for word in subjects)
            nouns = [] if is_joined else [own for own in subjects if not self.is_predicate(own)]
            pronouns = [word for word in nouns if word.morph.get("Person", [])]
            finite = [word for word in self._verbs(verb) if _is_finite(word)]
            for word in (*pronouns, *finite, *nouns):
                if len(values := word.morph.get(feature, [])) == 1:
                    return values[0]
            if subjects:
                return "3" if feature == "Person" else "Plur" if is_joined else None
        return None

    def _verbs(self, node: Node) -> list[Token]:
        own = [node] if isinstance(node, Token) and not self._dependents(node, "cop") else []
        return [*self._dependents(node, "aux", "cop"), *own]

    def _firsts(self, node: Node) -> Iterator[Node]:
        """The conjuncts that it hangs on, nearest first."""
        while has_relation(self._label_of(node), "conj") and (head := self._head_of(node)):
            yield (node := head)

    def _first(self, node: Node) -> Node:
        return [node, *self._firsts(node)][-1]

    def _sharing_auxiliaries(self, node: Node) -> Iterator[Node]:
        """In "did not sing or dance", all that stands before the first verb holds for both."""
        yield node
        for first in self._firsts(node):
            own, of_first = (set(self._dependents(verb, "aux", "cop")) for verb in (node, first))
            if (
                not (of_first and own <= of_first and self.subjects(node) == self.subjects(first))
                or (isinstance(node, Token) and "VerbForm=Fin" in node.morph)
                or any(word.lower_ == "but" for word in self._dependents(node, "cc"))
            ):
                return
            yield (node := first)

    def _sharing_subject(self, node: Node) -> Iterator[Node]:
        """It, and the verbs above that have its subject if it has none of its own."""
        yield node
        while (head := self._head_of(node)) is not None:
            is_controlled = has_relation(self._label_of(node), "xcomp")
            # In "asked her to come", the object is the one who comes.
            is_shared = is_controlled and not self._dependents(head, "obj", "iobj", "obl:arg")
            if not (is_shared or has_relation(self._label_of(node), "conj")):
                return
            yield (node := head)

    def _has_negation(self, node: Node) -> bool:
        if isinstance(node, Token) and "Polarity=Neg" in node.morph:
            return True
        if any(map(negates, self._dependents(node, "advmod", "aux", "cop", "det", "cc"))):
            return True
        longer = (word for word in self._dependents(node, "advmod") if word.lower_ == "longer")
        return any(negates(own) for word in longer for own in self._dependents(word, "advmod"))

    def _is_nobody(self, word: Token) -> bool:
        """Or "nothing", or "no receipt"."""
        is_pronoun = "PronType=Neg" in word.morph or word in NEGATIVE_PRONOUNS
        return is_pronoun or any(map(negates, self._dependents(word, "det")))

    def _has_question_mark(self, node: Node) -> bool:
        """Of clauses side by side, it is for the last, and for those that are built as that is."""
        first = node
        while has_relation(self._label_of(first), *_SIDE_BY_SIDE) and (
            head := self._head_of(first)
        ):
            first = head
        row = [first]
        for clause in row:
            row += self._phrases.children(clause, *_SIDE_BY_SIDE)
        punctuation = (mark for clause in row for mark in self._dependents(clause, "punct"))
        marks = sorted(mark for mark in punctuation if not _QUESTION_MARKS.isdisjoint(mark.text))
        if not marks or not isinstance(node, Token):
            return bool(marks)
        if marks[0].text.startswith("¿"):
            return marks[0].i < node.i and (node.i < marks[-1].i or not marks[1:])
        words = [own for own in row if isinstance(own, Token) and self.is_predicate(own)]
        last = max((word for word in words if word.i < marks[-1].i), default=None)
        if last is None or node.i >= last.i:
            return last is not None and node.i == last.i
        subjects = self.subjects(node)
        is_inverted = subjects and any(verb.i < subjects[0].i for verb in self._verbs(node))
        return bool(is_inverted) or subjects == self.subjects(last)

    def _has_question_word(self, node: Node) -> bool:
        """People leave the question mark out. Such a word also opens "when it rains"."""
        label = self._label_of(self._first(node))
        is_exclaimed = any("!" in mark.text for mark in self._dependents(node, "punct"))
        if is_exclaimed or not has_relation(label, "root", "parataxis", "ccomp"):
            return False
        heads = [node, *self._dependents(node, "nsubj", "obj", "iobj", "obl", "advmod")]
        words = [
            *heads,
            *(own for head in heads for own in self._dependents(head, "det", "advmod")),
        ]
        return any(
            own.morph.get("PronType", []) == ["Int"] for own in words if isinstance(own, Token)
        )


def negates(word: Token) -> bool:
    is_negative = "Polarity=Neg" in word.morph or "PronType=Neg" in word.morph
    is_listed = word in NEGATIONS or word in NEGATIVE_PRONOUNS
    is_not_only = any(following in ONLY for following in word.doc[word.i + 1 : word.i + 2])
    return (is_negative or is_listed) and not is_not_only


def _is_finite(word: Token) -> bool:
    """A participle agrees with other words than the subject."""
    return "VerbForm=Fin" in word.morph or bool(word.morph.get("Person", []))
