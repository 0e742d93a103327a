"""A pattern's matches in a part of a corpus, by array operations.

Partial matches are a table with a row of the part for each place so far. Each link replaces a
partial match by one for each word that it leads to. Tables are cut to a bounded size before they
grow, so the memory does not depend on the number of matches.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..arrays import Indices
from .budget import Budget
from .part import ROOT_NODE, Flags, Part
from .pattern import ANCESTOR, CHILD, HEAD, IN_SENTENCE, SIBLING, Link, Pattern, Relations

MISSING = -1  # the row of an optional word that is not there
_TABLE_ROWS = 300_000  # about the most partial matches that a link makes at a time


class Matches(NamedTuple):
    """A table of matches, or of partial ones. Each array is [matches]."""

    rows: dict[int, Indices]  # by place
    labels: dict[int, Indices]  # by the `id` of a link along an edge, the code of the edge's label
    origins: Indices  # within an optional relation or a condition, the match that it extends

    def take(self, chosen: Indices | Flags | slice) -> "Matches":
        rows, labels = ({key: own[chosen] for key, own in by.items()} for by in self[:2])
        return Matches(rows, labels, self.origins[chosen])


class _Targets(NamedTuple):
    """Pairs of nodes, sorted. `firsts[node]` is the first pair that starts at the node."""

    firsts: Indices  # [nodes + 1]
    nodes: Indices  # [pairs]: where each leads
    labels: Indices | None = None  # [pairs]

    @classmethod
    def of(
        cls, n_nodes: int, starts: Indices, ends: Indices, labels: Indices | None = None
    ) -> "_Targets":
        order = np.argsort(starts * n_nodes + ends, kind="stable")
        firsts = np.append(0, np.bincount(starts, minlength=n_nodes).cumsum())
        return cls(firsts, ends[order], None if labels is None else labels[order])

    def follow(self, nodes: Indices) -> tuple[Indices, Indices]:
        """For each pair that starts at one of the nodes, that node's index and the pair's end."""
        owners, pairs = _ranges(self.firsts[nodes], self.firsts[nodes + 1])
        return owners, self.nodes[pairs]


def find_matches(part: Part, pattern: Pattern, among: Flags) -> Iterator[Matches]:
    """Tables of the matches whose first word is flagged in `among`, in the order of that word."""
    rows = np.flatnonzero(part.fits(pattern.first) & among)
    return _Matcher(part).extend(Matches({0: rows}, {}, rows), pattern.relations)


class _Matcher:
    def __init__(self, part: Part) -> None:
        self._part, self._budget = part, Budget(part.size)
        self._targets: dict[int, _Targets] = {}  # by the `id` of a link
        self._fitting: dict[int, Flags] = {}

    def extend(self, matches: Matches, relations: Relations, n_done: int = 0) -> Iterator[Matches]:
        """The matches that also have these relations, with the words that the relations add.

        The first `n_done` links have been followed already.
        """
        if not len(matches.origins):
            return
        if n_done < len(relations.links):
            for longer in self._follow(matches, relations.links[n_done]):
                yield from self.extend(longer, relations, n_done + 1)
            return
        for optional in relations.optionals:
            matches = self._with_optional(matches, optional)
        for is_negated, options in relations.conditions:
            holds = np.zeros(len(matches.origins), bool)
            for option in options:
                for found in self.extend(_as_origins(matches).take(~holds), option):
                    holds[found.origins] = True
            matches = matches.take(holds != is_negated)
        yield matches

    def _with_optional(self, matches: Matches, relations: Relations) -> Matches:
        """Each match extended by the optional relations, or else with MISSING for their words."""
        found = list(self.extend(starts := _as_origins(matches), relations))
        lacking = np.ones(len(starts.origins), bool)
        for own in found:
            lacking[own.origins] = False
        found.append(without := starts.take(lacking))
        for link in relations.all_links(in_conditions=False):
            without.rows.setdefault(link.place, np.full(lacking.sum(), MISSING))
            if link.operator.way in (CHILD, HEAD):
                without.labels[id(link)] = np.full(lacking.sum(), MISSING)
        rows = {key: np.concatenate([own.rows[key] for own in found]) for key in without.rows}
        labels = {key: np.concatenate([own.labels[key] for own in found]) for key in without.labels}
        origins = np.concatenate([own.origins for own in found])
        joined = Matches(rows, labels, matches.origins[origins])
        return joined.take(np.argsort(origins, kind="stable"))

    def _follow(self, matches: Matches, link: Link) -> Iterator[Matches]:
        """Each match with each word that the link leads to, in tables of bounded size."""
        anchors, (_, least, most) = matches.rows[link.anchor], link.operator
        if id(link) not in self._fitting:
            self._fitting[id(link)] = self._part.fits(link.word)
        fitting = self._fitting[id(link)]
        targets, low, high = self._candidates(link, anchors, fitting, matches.rows.get(link.place))
        self._budget.spend(int((sizes := high - low).sum()))
        cuts = np.searchsorted(sizes.cumsum(), np.arange(_TABLE_ROWS, sizes.sum(), _TABLE_ROWS))
        for start, end in zip([0, *cuts], [*cuts, len(sizes)], strict=True):
            owners, pairs = _ranges(low[start:end], high[start:end])
            owners, words = owners + start, targets.nodes[pairs]
            distances = words - anchors[owners]
            is_kept = (least <= distances) & (distances <= most) & fitting[words]
            for place, rows in matches.rows.items():
                if link.is_new or place == link.place:
                    is_kept &= (words == rows[owners]) != link.is_new
            longer = matches.take(owners[is_kept])
            longer.rows[link.place] = words[is_kept]
            if targets.labels is not None:
                longer.labels[id(link)] = targets.labels[pairs[is_kept]]
            yield longer

    def _candidates(
        self, link: Link, anchors: Indices, fitting: Flags, known: Indices | None
    ) -> tuple[_Targets, Indices, Indices]:
        """The link's pairs, and for each anchor the range of those that are worth a look. `known`
        has the words that the link must lead to, if it leads to a word that was named before."""
        part, (way, least, most) = self._part, link.operator
        if way == SIBLING:  # all pairs of siblings would be many, so only the anchors' are made
            targets = self._siblings(anchors, fitting)
            return targets, targets.firsts[anchors], targets.firsts[anchors + 1]
        if way != IN_SENTENCE:
            if id(link) not in self._targets:
                self._targets[id(link)] = self._pairs(link, fitting)
            targets = self._targets[id(link)]
            return targets, targets.firsts[anchors], targets.firsts[anchors + 1]
        # The caller reads no `firsts`, so below that field only gets a filler.
        if known is not None:  # all words of a match are in one sentence
            return _Targets(known, known), np.arange(len(known)), np.arange(len(known)) + 1
        before = np.append(0, fitting.cumsum())  # [words + 1]: how many fit before each
        low = (anchors + least).clip(part.start[anchors], part.end[anchors])
        high = (anchors + most + 1).clip(part.start[anchors], part.end[anchors])
        return _Targets(before, np.flatnonzero(fitting)), before[low], before[high]

    def _pairs(self, link: Link, fitting: Flags) -> _Targets:
        """From each word to the fitting words that the link's way leads to."""
        part, way = self._part, link.operator.way
        if way in (CHILD, HEAD):
            return self._along_edges(link, fitting)
        if way == ANCESTOR:
            starts, ends = self._ancestors(np.arange(part.size))
        else:  # DESCENDANT
            ends, starts = self._ancestors(np.flatnonzero(fitting))
        is_kept = fitting[ends] & (starts != ends)
        return _Targets.of(part.size, starts[is_kept], ends[is_kept])

    def _along_edges(self, link: Link, fitting: Flags) -> _Targets:
        size, (dependents, heads, labels) = self._part.size, self._part.edges
        starts, ends = (heads, dependents) if link.operator.way == CHILD else (dependents, heads)
        is_kept = (heads != ROOT_NODE) & (heads < size)
        if link.label:
            is_kept &= labels.where(link.label.fits, link.label.literal)
        kept = np.flatnonzero(is_kept)
        kept = kept[fitting[ends[kept]]]
        # Two words may have several edges. Unless the label is named, the first stands for all.
        keys = starts[kept] * size + ends[kept]
        if link.label_name:
            keys = keys * (len(labels.values) + 1) + labels.codes[kept] + 1
        kept = kept[np.unique(keys, return_index=True)[1]]
        return _Targets.of(size, starts[kept], ends[kept], labels.codes[kept])

    def _siblings(self, anchors: Indices, fitting: Flags) -> _Targets:
        """From each of the anchors to the other fitting words that share a head with it."""
        part, (dependents, heads, _) = self._part, self._part.edges
        is_anchor, is_parent = np.zeros(part.size, bool), np.zeros(part.n_nodes, bool)
        is_anchor[anchors] = True
        of_anchors = np.flatnonzero(is_anchor[dependents] & (heads != ROOT_NODE))
        is_parent[parents := heads[of_anchors]] = True
        is_fit = fitting[dependents] & is_parent[heads] & (heads != ROOT_NODE)
        children = _Targets.of(part.n_nodes, heads[is_fit], dependents[is_fit])
        self._budget.spend(int((children.firsts[parents + 1] - children.firsts[parents]).sum()))
        owners, siblings = children.follow(parents)
        pairs = _distinct(dependents[of_anchors][owners] * part.size + siblings)
        starts, ends = np.divmod(pairs, part.size)
        return _Targets.of(part.size, starts[starts != ends], ends[starts != ends])

    def _ancestors(self, words: Indices) -> tuple[Indices, Indices]:
        """Each of the words with each word above it. A path may cross empty nodes, and cycles."""
        dependents, heads = self._part.edges_of_all_nodes
        n_nodes = self._part.n_nodes
        upwards = _Targets.of(n_nodes, dependents, heads)
        # A pair is one number. Only those that the last step has found go on.
        reached = newest = words * n_nodes + words
        while len(newest):
            below, nodes = np.divmod(newest, n_nodes)
            owners, above = upwards.follow(nodes)
            self._budget.spend(len(owners))
            found = _distinct(below[owners] * n_nodes + above)
            newest = found[reached[reached.searchsorted(found).clip(max=len(reached) - 1)] != found]
            reached = np.sort(np.concatenate([reached, newest]), kind="stable")
        below, above = np.divmod(reached, n_nodes)
        return below[above < self._part.size], above[above < self._part.size]


def _as_origins(matches: Matches) -> Matches:
    return matches._replace(origins=np.arange(len(matches.origins)))


def _distinct(numbers: Indices) -> Indices:
    """The different numbers, sorted. NumPy's `unique` takes several times as long."""
    numbers = np.sort(numbers)
    return numbers[np.diff(numbers, prepend=-1) != 0]


def _ranges(starts: Indices, ends: Indices) -> tuple[Indices, Indices]:
    """The members of these ranges in turn, each with the index of its range."""
    sizes = ends - starts
    owners = np.arange(len(sizes)).repeat(sizes)
    return owners, np.arange(len(owners)) + (starts - sizes.cumsum() + sizes)[owners]
