"""A word with its tags and edges as plain attributes. The rules read these many times over, and
a spaCy Token takes ten times as long to answer."""

from collections.abc import Iterator, Sequence
from operator import attrgetter

# A word's form in lower case, its lemma, its UPOS and its traits.
Description = tuple[str, str, str, frozenset[str]]
# All words without dependents share this, so nothing may be added to it.
NO_DEPENDENTS: dict[str, list["Word"]] = {}
in_text_order = attrgetter("index")


class Word:
    """A node of the enhanced graph.

    The graph may give it several heads. One of those edges is its attachment, and the attachments
    form a tree, from which whole phrases are read. `Token.head` is not used, since it may be in
    another scheme than UD.
    """

    __slots__ = (
        *("index", "is_elided", "form", "lemma", "pos", "traits", "edges", "by_relation"),
        *("head", "label", "relation", "confidence", "children", "first", "last"),
    )

    def __init__(self, index: int, description: Description, is_elided: bool = False) -> None:
        self.index = index  # of its Token, or of the one that an elided word stands beside
        self.is_elided = is_elided
        # The traits are its features, such as "Case=Dat", and its classes of function words.
        self.form, self.lemma, self.pos, self.traits = description
        self.edges: Sequence[tuple[Word, str, float | None]] = ()  # dependent, label, confidence
        # Its written dependents by any edge. An agent is listed under both "obl" and "obl:agent".
        self.by_relation = NO_DEPENDENTS
        # Its attachment. The relation is the label without any subtype.
        self.head: Word | None = None
        self.label = self.relation = ""
        self.confidence: float | None = None
        self.children: Sequence[Word] = ()  # the words that are attached to it, in order
        self.first = self.last = index  # the ends of its subtree

    def dependents(self, relation: str, *others: str) -> Sequence["Word"]:
        """The written words that the graph attaches to it by these relations, with any subtype."""
        found: Sequence[Word] = self.by_relation.get(relation, ())
        for other in others:
            if more := self.by_relation.get(other):
                found = sorted({*found, *more}, key=in_text_order) if found else more
        return found

    def has(self, *relations: str) -> bool:
        """Whether it has a written dependent by any of these relations."""
        return not self.by_relation.keys().isdisjoint(relations)

    def has_dependent(self, trait: str, *relations: str) -> bool:
        """Whether a dependent by any of these relations has the trait."""
        for relation in relations:
            for word in self.by_relation.get(relation, ()):
                if trait in word.traits:
                    return True
        return False

    def feature(self, name: str) -> list[str]:
        """The values of a feature such as "Person"."""
        prefix = f"{name}="
        return [trait.removeprefix(prefix) for trait in self.traits if trait.startswith(prefix)]

    def subtree(self) -> Iterator["Word"]:
        """The word and all that is attached under it, nearest first."""
        frontier = [self]
        for word in frontier:
            yield word
            frontier += word.children

    def branch_to(self, word: "Word") -> "Word | None":
        """The child that `word` is or lies under, or None if `word` is not under this one."""
        while word.head is not None:
            if word.head is self:
                return word
            word = word.head
        return None

    def __repr__(self) -> str:
        return f"{self.form}/{self.index}"
