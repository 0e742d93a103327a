"""Labels as templates, so that `obl:because_of:gen` is learned as `{rel}:{marker}:{case}`.

`{rel}` is the word's basic relation and `{case}` its morphological case. A marker is a pointer to
a word, spelled with its `fixed` words (`{marker}`), alone (`{word}`) or with the next word
(`{pair}`). Whatever cannot be had from the sentence stays in the template as it is.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

import regex

from .tree import Arc, Slot, Tree

RELATION = "{rel}"
CASE = "{case}"
WORD = "{word}"
SPELLINGS = ("{marker}", WORD, "{pair}")  # the ways to spell a marker, in the order of preference
_MARKING_RELATIONS = frozenset({"case", "mark", "cc"})
# What the UD validator allows in a label.
_LEGAL_MARKER = regex.compile(r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]+(_[\p{Ll}\p{Lm}\p{Lo}\p{M}]+)*")
_LEGAL_CASE = regex.compile(r"[a-z]+")

# From the lower-cased forms of a marker to the way the treebank's labels spell it.
Lexicon = Mapping[str, str]


def to_slot(arc: Arc, tree: Tree, lexicon: Lexicon, *, basic: bool) -> Slot:
    """The arc as a slot, with a template and markers for its label. Only a slot of the `basic` tree
    may refer to the word's basic relation."""
    word = tree[arc.dependent]
    if basic and arc.label == word.deprel:
        return Slot(arc.head, RELATION)
    steps = arc.label.split(">")
    markers = [0, 0]
    for index, pointer in _pointers(len(steps)).items():
        parts = steps[index].split(":")
        deprel = word.deprel.split(":")
        if basic and parts[: len(deprel)] == deprel:
            parts[: len(deprel)] = [RELATION]
        if not pointer and len(parts) > 1 and parts[-1] == word.case:
            parts[-1] = CASE
        for place in range(1, len(parts)):
            if found := _find_marker(parts[place], arc.dependent, tree, lexicon):
                parts[place], markers[pointer] = found
                break
        steps[index] = ":".join(parts)
    return Slot(arc.head, ">".join(steps), (markers[0], markers[1]))


def to_label(slot: Slot, dependent: int, tree: Tree, lexicon: Lexicon) -> str:
    """Fill the template. A marker or case that no legal label could hold is left out."""
    if slot.template == RELATION:
        return tree.deprels[dependent - 1]
    first, second = _spellings(slot.template)
    return _filled(
        slot.template,
        tree.deprels[dependent - 1],
        tree.cases[dependent - 1],
        first and _spell(_marker_words(first, slot.markers[0], tree), tree, lexicon),
        second and _spell(_marker_words(second, slot.markers[1], tree), tree, lexicon),
    )


def needs_one_word(template: str) -> bool:
    """Whether `label_with_marker` can fill the template: it is no path, and takes no pair."""
    return ">" not in template and "{pair}" not in template


def label_with_marker(
    template: str, deprel: str, case: str, form: str, lemma: str, lexicon: Lexicon
) -> str:
    """What `to_label` gives if the marker is a single word with this form and lemma."""
    if template == RELATION:
        return deprel
    return _filled(template, deprel, case, lexicon.get(form.lower()) or (lemma or form).lower(), "")


@lru_cache(maxsize=4096)
def _filled(template: str, deprel: str, case: str, *markers: str) -> str:
    steps = template.split(">")
    for index, pointer in _pointers(len(steps)).items():
        marker = markers[pointer] if _LEGAL_MARKER.fullmatch(markers[pointer]) else ""
        values = {RELATION: deprel, CASE: case if _LEGAL_CASE.fullmatch(case) else ""}
        values |= dict.fromkeys(SPELLINGS, marker)
        parts = (values.get(part, part) for part in steps[index].split(":"))
        steps[index] = ":".join(filter(None, parts))
    return ">".join(steps)


@lru_cache(maxsize=4096)
def pointers_used(template: str) -> tuple[bool, bool]:
    """Whether the template needs its first and its second marker."""
    first, second = _spellings(template)
    return bool(first), bool(second)


@lru_cache(maxsize=4096)
def _spellings(template: str) -> tuple[str, str]:
    """How the template spells its first and its second marker, or "" for one that it lacks."""
    steps = template.split(">")
    found = [next((one for one in SPELLINGS if one in step), "") for step in steps]
    return found[-1], found[0] if len(steps) > 1 else ""


def learn_lexicon(sentences: Iterable[tuple[Tree, list[Arc]]]) -> dict[str, str]:
    """How the labels spell each marker, so that `&` gives `and` without any lemma.

    A label teaches a spelling if a word of the sentence spells its marker. If none does, the word's
    only marker is taken to stand for it, provided that other labels have shown that spelling.
    """
    spelled: dict[str, Counter[str]] = defaultdict(Counter)
    unexplained = []
    for tree, arcs in sentences:
        for arc in arcs:
            word = tree[arc.dependent]
            if arc.head != word.head or not arc.label.startswith(word.deprel + ":"):
                continue
            marker = arc.label[len(word.deprel) + 1 :].partition(":")[0]
            markers = [
                child
                for child in tree.children[arc.dependent]
                if tree.relation(child) in _MARKING_RELATIONS
            ]
            if found := _find_marker(marker, arc.dependent, tree, {}):
                spelled[_forms(_marker_words(*found, tree), tree)][marker] += 1
            elif len(markers) == 1:
                words = _marker_words(SPELLINGS[0], markers[0], tree)
                unexplained.append((_forms(words, tree), marker))
    known = {marker for counts in spelled.values() for marker in counts}
    for forms, marker in unexplained:
        if marker in known or marker == forms:
            spelled[forms][marker] += 1
    return {forms: counts.most_common(1)[0][0] for forms, counts in spelled.items()}


def _pointers(n_steps: int) -> dict[int, int]:
    """From the steps of a path that may have a marker to their places in `Slot.markers`. The last
    step has place 0, and the first step of a longer path has place 1."""
    return {0: 1, n_steps - 1: 0}


def _find_marker(
    marker: str, dependent: int, tree: Tree, lexicon: Lexicon
) -> tuple[str, int] | None:
    """The spelling and the word that give `marker`, or None if the sentence has no such word."""
    if _LEGAL_MARKER.fullmatch(marker):
        for word in _candidates(dependent, tree):
            for spelling in SPELLINGS:
                if _spell(_marker_words(spelling, word, tree), tree, lexicon) == marker:
                    return spelling, word
    return None


def _candidates(dependent: int, tree: Tree) -> Iterator[int]:
    """The dependent's own markers, then the sentence's by distance, then its other children."""
    children = tree.children[dependent]
    yield from (word for word in children if tree.relation(word) in _MARKING_RELATIONS)
    marking = [word for word in tree.ids if tree.relation(word) in _MARKING_RELATIONS]
    yield from sorted(marking, key=lambda word: abs(word - dependent))
    yield from children


def _marker_words(spelling: str, word: int, tree: Tree) -> list[int]:
    if not word:
        return []
    if spelling == "{pair}":
        return list(tree.ids[word - 1 : word + 1])
    return [word] if spelling == WORD else [word, *tree.fixed_parts.get(word, ())]


def _forms(words: list[int], tree: Tree) -> str:
    return "_".join([tree.forms[word - 1] for word in words]).lower()


def _spell(words: list[int], tree: Tree, lexicon: Lexicon) -> str:
    """The marker that these words make: from the lexicon, or else from their lemmas or forms."""
    if known := lexicon.get(_forms(words, tree)):
        return known
    return "_".join(tree[word].lemma or tree[word].form for word in words).lower()
