"""A CoNLL-U sentence, with every column as the file has it."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

from ..errors import InputError
from ..eud.graph import Edge, Graph, NodeId
from ..eud.tree import Tree, Word

Lines = Iterable[tuple[int, str]]  # a file's lines, each with its number
BLANK = "_"
# A longer sentence is refused, since parsing takes time and memory in the square of its length.
MAX_SENTENCE_WORDS = 1000


class Row(NamedTuple):
    """One line of a sentence: a word, the range of a multiword token, or an empty node."""

    id: str
    form: str = BLANK
    lemma: str = BLANK
    upos: str = BLANK
    xpos: str = BLANK
    feats: str = BLANK
    head: str = BLANK
    deprel: str = BLANK
    deps: str = BLANK
    misc: str = BLANK

    @property
    def is_word(self) -> bool:
        return self.id.isdigit()

    @property
    def is_range(self) -> bool:
        return "-" in self.id

    @property
    def is_empty_node(self) -> bool:
        return "." in self.id

    @property
    def span(self) -> range:
        """The IDs of the words that a word's or a range's row covers."""
        first, _, last = self.id.partition("-")
        return range(int(first), int(last or first) + 1)


@dataclass
class Sentence:
    """A sentence's comments and rows. `str(sentence)` is its CoNLL-U.

    `words` and `heads` are cached, so change a sentence by making a copy with other rows.
    """

    comments: list[str]  # whole lines, with their `#`
    rows: list[Row]
    source: str = field(default="<sentence>", compare=False)
    line: int = field(default=1, compare=False)  # of the first row

    @cached_property
    def words(self) -> list[Row]:
        return [row for row in self.rows if row.id.isdigit()]

    @cached_property
    def heads(self) -> list[int | None]:
        return [None if word.head == BLANK else int(word.head) for word in self.words]

    @property
    def has_graph(self) -> bool:
        return any(row.deps != BLANK for row in self.rows)

    @property
    def id(self) -> str | None:
        return comment_value(self.comments, "sent_id")

    @property
    def starts_paragraph(self) -> bool:
        return any(line.startswith(("# newpar", "# newdoc")) for line in self.comments)

    def tokens(self) -> list[tuple[Row, list[Row]]]:
        """Each surface token with its words."""
        if len(self.words) == len(self.rows):
            return [(word, [word]) for word in self.words]
        tokens = []
        covered = 0  # the last word of the latest multiword token
        for row in self.rows:
            if row.id.isdigit():
                if int(row.id) > covered:
                    tokens.append((row, [row]))
            elif row.is_range and (span := row.span).start > covered:
                covered = span[-1]
                tokens.append((row, self.words[span.start - 1 : covered]))
        return tokens

    def tree(self) -> Tree:
        """The basic tree, which must be complete."""
        for word in self.words:
            if BLANK in (word.head, word.deprel):
                raise self.error(word, f"word {word.id} has no HEAD or no DEPREL")
        return Tree.of(
            Word(word.form, unblank(word.lemma), case_of(word.feats), int(word.head), word.deprel)
            for word in self.words
        )

    def graph(self) -> Graph[NodeId]:
        """The enhanced graph as given, sound or not."""
        nodes = {NodeId.parse(row.id): row for row in self.rows if not row.is_range}
        edges = [
            Edge(None if head == "0" else NodeId.parse(head), node, label)
            for node, row in nodes.items()
            for head, label in split_deps(row.deps)
        ]
        return Graph(nodes, edges)

    def sound_graph(self) -> Graph[NodeId]:
        """The enhanced graph, which must name only its own nodes and reach them all."""
        graph = self.graph()
        rows = dict(zip(graph.nodes, (row for row in self.rows if not row.is_range), strict=True))
        for edge in graph.edges:
            if edge.head is not None and edge.head not in rows:
                cause = f"DEPS names the node {edge.head}, which the sentence does not have"
                raise self.error(rows[edge.dependent], cause)
        if unreachable := graph.unreachable():
            node = unreachable[0]
            raise self.error(rows[node], f"node {node} is unreachable from the root in DEPS")
        return graph

    def only(self, *columns: str) -> "Sentence":
        """A copy without empty nodes, in which every column is blank except ID, FORM and
        `columns`."""
        rows = [
            Row(row.id, row.form, **{column: getattr(row, column) for column in columns})
            for row in self.rows
            if not row.is_empty_node
        ]
        return replace(self, rows=rows)

    def line_of(self, row: Row) -> int:
        return self.line + self.rows.index(row)

    def error(self, row: Row, cause: str) -> InputError:
        """An InputError that names the file and the line of `row`."""
        return InputError.at(self.source, self.line_of(row), cause)

    def __str__(self) -> str:
        return "\n".join([*self.comments, *map("\t".join, self.rows), "\n"])


def comment_value(comments: Iterable[str], key: str) -> str | None:
    """What follows `# key =` in the first such comment."""
    for line in comments:
        name, equals, value = line.removeprefix("#").partition("=")
        if equals and name.strip() == key:
            return value.strip()
    return None


def unblank(column: str) -> str:
    return "" if column == BLANK else column


def case_of(feats: str) -> str:
    """The Case feature in lower case, or ""."""
    return f"|{feats}".partition("|Case=")[2].partition("|")[0].lower()


@lru_cache(maxsize=2**15)
def split_deps(deps: str) -> tuple[tuple[str, str], ...]:
    """The head and the label of each edge in a DEPS column."""
    parts = (edge.partition(":") for edge in deps.split("|") if deps != BLANK)
    return tuple((head, label) for head, _, label in parts)


def format_deps(edges: Iterable[Edge[NodeId]]) -> str:
    """The DEPS column of a node with these incoming edges: distinct and in UD's order."""
    pairs = sorted({(edge.head or NodeId(0), edge.label) for edge in edges})
    return "|".join(f"{head}:{label}" for head, label in pairs) or BLANK


def in_file_order(rows: Iterable[Row]) -> list[Row]:
    """The rows sorted, with each range before its first word and each empty node after its word."""
    return sorted(
        rows, key=lambda row: (row.span.start, -1) if row.is_range else NodeId.parse(row.id)
    )
