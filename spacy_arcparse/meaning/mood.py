"""Whether a clause states, asks, commands or sets a condition."""

from typing import Literal

from .function_words import IF
from .predicates import (
    SIDE_BY_SIDE,
    first_conjunct,
    is_predicate,
    sharing_auxiliaries,
    subjects,
    verbs_of,
)
from .word import Word, in_text_order

Mood = Literal["statement", "question", "command", "condition"]
_QUESTION_MARKS = frozenset("?¿？؟\u037e")


def mood_of(predicate: Word) -> Mood:
    """The mood of the predicate's clause. An infinitive has that of the verb that controls it."""
    while (first := first_conjunct(predicate)).relation == "xcomp" and first.head is not None:
        predicate = first.head
    traits: frozenset[str] = frozenset().union(
        *[word.traits for verb in sharing_auxiliaries(predicate) for word in verbs_of(verb)]
    )
    if "Mood=Imp" in traits or "Mood=Jus" in traits:
        return "command"
    for mark in predicate.dependents("mark") or first.dependents("mark"):
        if IF in mark.traits or mark.form == "whether":
            return "question" if first.relation in ("ccomp", "csubj", "acl") else "condition"
    if _has_question_mark(predicate) or _has_question_word(predicate):
        return "question"
    return "condition" if "Mood=Cnd" in traits else "statement"


def _has_question_mark(predicate: Word) -> bool:
    """Whether a question mark applies to this predicate.

    Of clauses side by side, it applies to the last one before it, and to earlier ones that have
    the same subject or a verb before their subject. After a Spanish `¿`, it applies to all.
    """
    first = predicate
    while first.relation in SIDE_BY_SIDE and first.head is not None:
        first = first.head
    row, marks = [first], []
    for clause in row:
        for child in clause.children:
            if child.relation in SIDE_BY_SIDE:
                row.append(child)
            elif child.relation == "punct" and not _QUESTION_MARKS.isdisjoint(child.form):
                marks.append(child)
    if not marks or predicate.is_elided:
        return bool(marks)
    marks.sort(key=in_text_order)
    index = predicate.index
    if marks[0].form.startswith("¿"):
        return marks[0].index < index and (index < marks[-1].index or not marks[1:])
    before = [word for word in row if not word.is_elided and word.index < marks[-1].index]
    last = max(filter(is_predicate, before), key=in_text_order, default=None)
    if last is None or index >= last.index:
        return last is predicate
    own = subjects(predicate)
    is_inverted = own and any(verb.index < own[0].index for verb in verbs_of(predicate))
    return bool(is_inverted) or list(own) == list(subjects(last))


def _has_question_word(predicate: Word) -> bool:
    """Whether a word such as "who" makes the clause a question, with or without a question mark.

    Only main and reported clauses count, since "when it rains" asks nothing. Exclamations do not.
    """
    if first_conjunct(predicate).relation not in ("root", "parataxis", "ccomp"):
        return False
    for head in (predicate, *predicate.dependents("nsubj", "obj", "iobj", "obl", "advmod")):
        for word in (head, *head.dependents("det", "advmod")):
            if "PronType=Int" in word.traits and len(word.feature("PronType")) == 1:
                return not any("!" in mark.form for mark in predicate.dependents("punct"))
    return False
