"""An enhanced graph, which may have several heads for a word, several labels on a pair of words,
cycles and empty nodes."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, NamedTuple, TypeVar

Node = TypeVar("Node", bound=Hashable)


class NodeId(NamedTuple):
    """A CoNLL-U ID: word 5 is (5, 0), and the empty node 5.1 is (5, 1)."""

    word: int
    empty: int = 0

    def __str__(self) -> str:
        return f"{self.word}.{self.empty}" if self.empty else str(self.word)

    @classmethod
    def parse(cls, text: str) -> "NodeId":
        return cls(*map(int, text.split(".")))


@dataclass(frozen=True, slots=True)
class Edge(Generic[Node]):
    head: Node | None  # None for a root
    dependent: Node
    label: str
    confidence: float | None = None


class Graph(Generic[Node]):
    """A directed graph with labelled edges, over nodes of any hashable type.

    It indexes its edges when it is first asked, so they must not change afterwards.
    """

    def __init__(self, nodes: Iterable[Node], edges: Iterable[Edge[Node]]) -> None:
        self.nodes = list(nodes)
        self.edges = list(edges)

    def incoming(self, node: Node) -> list[Edge[Node]]:
        return list(self._incoming.get(node, ()))

    def outgoing(self, node: Node | None) -> list[Edge[Node]]:
        """The edges from `node`, or for None those of the roots."""
        return list(self._outgoing.get(node, ()))

    def descendants(self, node: Node | None) -> list[Node]:
        """The nodes that `node` reaches, nearest first and each once. A node on a cycle reaches
        itself."""
        return walk(node, lambda at: (edge.dependent for edge in self.outgoing(at)))

    def ancestors(self, node: Node) -> list[Node]:
        """The nodes that reach `node`, nearest first and each once. A node on a cycle reaches
        itself."""
        return walk(node, lambda at: (edge.head for edge in self._incoming.get(at, ())))

    def unreachable(self) -> list[Node]:
        """The nodes to which no path leads from a root."""
        reached = set(self.descendants(None))
        return [node for node in self.nodes if node not in reached]

    @cached_property
    def _incoming(self) -> dict[Node | None, list[Edge[Node]]]:
        return self._group(lambda edge: edge.dependent)

    @cached_property
    def _outgoing(self) -> dict[Node | None, list[Edge[Node]]]:
        return self._group(lambda edge: edge.head)

    def _group(
        self, key: Callable[[Edge[Node]], Node | None]
    ) -> dict[Node | None, list[Edge[Node]]]:
        groups = defaultdict(list)
        for edge in self.edges:
            groups[key(edge)].append(edge)
        return groups


def walk(start: Node | None, step: Callable[[Any], Iterable[Node | None]]) -> list[Node]:
    """The nodes that one or more steps reach, breadth first."""
    found: dict[Node, None] = {}
    frontier = [start]
    for at in frontier:
        for node in step(at):
            if node is not None and node not in found:
                found[node] = None
                frontier.append(node)
    return list(found)
