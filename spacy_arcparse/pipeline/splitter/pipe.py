"""The `eud_tree_splitter` pipe.

It takes the sentences and basic trees from the parser, or reads them from the Docs, or finds them
itself if the Docs have none. It then predicts four trees for each sentence, and collates them into
the enhanced graph. Its `cfg` holds:

- `split`: "full" or "paper".
- `tags`: the labeller's classes and the marker lexicon, from the split's `learn`.
- `known_labels`: the treebank's enhanced labels, to which `valid_ud` keeps the output.
- `shares_root`: whether a conjunct of the root may be a root too.
"""

import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Self

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example, validate_get_examples
from spacy.util import minibatch

from ...arrays import Array
from ...doc.glossary import add_to_glossary
from ...doc.tokens import Tokens
from ...errors import InputError, PipelineError
from ...eud.case_labels import RELATION, to_label
from ...eud.known_labels import labels_in
from ...eud.roots import shares_root
from ...eud.templates import CARRIED_OVER, parts_in, with_parts
from ...eud.tree import TREES, Slot, Split, Tree
from ...extras import from_train_extra
from ...runtime.network import network_of
from ...treebank.metrics import Counts
from ..base import GetExamples, HeadPipe, Scorer, check_choice, check_max_length, first_rows
from ..handover import PARSED
from ..head import Encoded, Head
from ..new_labels import likest
from ..segmentation import binding_flags, by_punctuation, segment
from .architectures import DEFAULT_ROUNDS
from .collation import Collator
from .full import FullSplit
from .labelled import Labelled, Slots
from .paper import PaperSplit
from .sentences import (
    GoldGraph,
    aligned_graphs,
    given_trees,
    parsed_tree,
    reference_graphs,
)
from .writing import write_graphs, write_new_trees

_SPLITS: dict[str, type[FullSplit] | type[PaperSplit]] = {"full": FullSplit, "paper": PaperSplit}
_DEFAULT_PREDICTED_TREES = 0.3  # the same as in the factory's default config
_CHUNK_SCALE = 4  # the labeller scores few pairs of words, and each chunk costs many calls
_SCORED_AT_A_TIME = 256  # examples; it bounds the memory that scoring takes


class EudTreeSplitter(HeadPipe):
    """A pipe that adds the Enhanced UD graph to each sentence."""

    def __init__(
        self,
        nlp: Language,
        model: Head,
        name: str,
        *,
        split: str,
        predicted_trees: float,
        max_length: int,
        valid_ud: bool | None,
        scorer: Scorer | None,
    ) -> None:
        super().__init__(nlp, model, name, scorer)
        self.max_length = check_max_length(max_length)
        check_choice("split", split, list(_SPLITS))
        if network_of(model).settings["separate"] and split != "paper":
            raise ValueError('The model\'s separate = true needs split = "paper".')
        if not 0 <= predicted_trees <= 1:
            raise ValueError(f"predicted_trees is a share from 0 to 1, not {predicted_trees}.")
        self._predicted_trees, self._valid_ud = predicted_trees, valid_ud
        self._set_cfg(split=split, tags=None, known_labels=[], shares_root=True)

    @property
    def labels(self) -> tuple[str, ...]:
        """The relation templates of the four trees."""
        by_tree = self.cfg["tags"]["relations"] if self.cfg["tags"] else []
        return tuple(sorted({template for templates in by_tree for template in templates}))

    def initialize(self, get_examples: GetExamples, *, nlp: Language | None = None) -> None:
        validate_get_examples(get_examples, "EudTreeSplitter.initialize")
        self._give_back_shipped_weights()
        self._refuse_idle_options()
        if not (graphs := reference_graphs(get_examples())):
            raise InputError(
                "the training data has no enhanced graphs. Give eud_tree_splitter a treebank with "
                "HEAD, DEPREL and DEPS, or remove it from the pipeline."
            )
        self._set_cfg(tags=_SPLITS[self.cfg["split"]].learn(graphs), calibration={})
        self._set_cfg(known_labels=labels_in(graphs), shares_root=True)
        self._initialize_model(get_examples, nlp)

    def extend_labels(self, examples: Sequence[Example]) -> None:
        known, found = self.cfg["tags"], self._split.learn(graphs := reference_graphs(examples))
        if self._known_labels:
            self._set_cfg(known_labels=sorted(self._known_labels.union(labels_in(graphs))))
        self._set_cfg(shares_root=self.cfg["shares_root"] or shares_root(graphs))
        relations, lexicon = list(known["relations"]), found["lexicon"] | known["lexicon"]
        for tree, templates in enumerate(known["relations"]):
            new = sorted(set(found["relations"][tree]) - set(templates))
            relations[tree] = templates + new
            self._set_cfg(tags=known | {"relations": list(relations), "lexicon": lexicon})
            network_of(self.model).grow(likest(new, templates, Counter()), **self._sizes())

    def narrow(self, treebank: str, examples: Sequence[Example]) -> None:
        """Fit the templates to one treebank. Each stays a class of the network, but loses the parts
        that the treebank's labels lack."""
        own = self._split.learn(graphs := reference_graphs(examples))
        if graphs:
            parts = parts_in(template for templates in own["relations"] for template in templates)
        else:
            deprels = {token.dep_ for example in examples for token in example.reference}
            parts = parts_in(deprels) | CARRIED_OVER
        tags = self.cfg["tags"]
        relations = [[with_parts(old, parts) for old in of_tree] for of_tree in tags["relations"]]
        tags = tags | {"relations": relations, "lexicon": own["lexicon"]}
        self._set_cfg(tags=tags, known_labels=labels_in(graphs), shares_root=shares_root(graphs))

    def widen(self, narrowed: Sequence[Self], examples: Sequence[Example]) -> None:
        """Take the narrowed pipes' network, and give each template back its parts. A template has
        kept all of them in a treebank that uses it, so its longest version is the original."""
        versions = (pipe.cfg["tags"]["relations"] for pipe in narrowed)
        relations = [
            [max(templates, key=len) for templates in zip(*of_tree, strict=True)]
            for of_tree in zip(*versions, strict=True)
        ]
        own = {"relations": relations, "lexicon": self.cfg["tags"]["lexicon"]}
        self._take_network(narrowed[0])
        self._set_cfg(tags=narrowed[0].cfg["tags"] | own)
        self.extend_labels(examples)

    def follow(self, teacher: Self) -> None:
        self._set_cfg(**{key: teacher.cfg[key] for key in ("known_labels", "shares_root")})

    def predict(self, docs: Iterable[Doc]) -> Labelled | None:
        """The batch's sentences with their four trees, or None if it has no words."""
        if not (batch := self._encode(docs)):
            return None
        tokens, parsed = batch.tokens, batch.handed_over.get(PARSED)
        if parsed and parsed.is_true_of(tokens):
            trees, confidences = parsed.trees, parsed.confidences
        else:
            flags, confidences = binding_flags(tokens), None
            probabilities = np.zeros(len(flags)) if flags.all() else by_punctuation(tokens)
            trees = given_trees(tokens, segment(tokens, flags, probabilities, self.max_length))
        labelled = Labelled(tokens, trees, self._split.templates, confidences)
        chunks = batch.chunks(trees.sentences, scale=_CHUNK_SCALE)
        labelled.slots = Slots.joined(
            [self._split.predict(batch.run, own, labelled) for own in chunks]
        )
        return labelled

    def set_annotations(self, docs: Iterable[Doc], scores: Labelled | None) -> None:
        """Write the graphs to the Docs, and any basic trees that the labeller had to predict."""
        if scores is None:
            return
        docs = list(docs)
        tokens = scores.tokens if scores.tokens.docs == docs else Tokens(docs)
        write_new_trees(tokens, scores)
        write_graphs(tokens, scores, self._collator.changes(scores), self.cfg["calibration"])

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        """The scorer's figures, and for each tree the F1 of its labelled edges."""
        examples = list(examples)
        counts = [Counts() for _ in TREES]
        for gold, split, tree in self._beside_predictions(examples):
            splits = self._split.split(gold.arcs, gold.tree), split
            for count, expected, found in zip(counts, *splits, strict=True):
                count.add(self._edges(expected, gold.tree), self._edges(found, tree))
        return super().score(examples, **kwargs) | {
            f"eud_{name}": count.f1 if count.gold else None
            for name, count in zip(TREES, counts, strict=True)
        }

    def _beside_predictions(
        self, examples: list[Example]
    ) -> Iterator[tuple[GoldGraph, Split, Tree]]:
        """Each gold graph with its prediction, if the pipe has found the same sentence. The
        predicted split has a slot in the basic tree for every word."""
        for batch in minibatch(examples, _SCORED_AT_A_TIME):
            if not (labelled := self.predict(example.predicted for example in batch)):
                continue
            by_rows = {rows.tobytes(): number for number, rows in enumerate(labelled.sentences)}
            for example, first in zip(batch, labelled.tokens.bounds, strict=False):
                for gold in aligned_graphs(example):
                    if (sentence := by_rows.get((gold.rows + first).tobytes())) is not None:
                        (basic, *further), tree = labelled.split(sentence), labelled.tree(sentence)
                        plain = {
                            word: Slot(head, RELATION) for word, head in enumerate(tree.heads, 1)
                        }
                        yield gold, [plain | basic, *further], tree

    def _edges(self, slots: dict[int, Slot], tree: Tree) -> Iterator[tuple[int, int, str]]:
        for word, slot in slots.items():
            yield word, slot.head, to_label(slot, word, tree, self._split.lexicon)

    def _loss(self, batch: Encoded, examples: list[Example]) -> Array:
        gold = []
        for example, first in zip(examples, first_rows(batch.docs), strict=True):
            for graph in aligned_graphs(example):
                # The labeller sometimes reads a parser's tree, as it will in prediction.
                is_predicted = random.random() < self._predicted_trees
                shown = parsed_tree(example.predicted, graph) if is_predicted else graph.tree
                gold.append(graph._replace(rows=graph.rows + first, shown=shown))
        return from_train_extra("training.losses.splitter.graph_loss")(batch, self._split, gold)

    def _refuse_idle_options(self) -> None:
        """Refuse the options that have no effect with the `paper` split.

        This is checked only when training starts, and only for values other than the defaults,
        because a stored config has every key and must still open.
        """
        is_set = {
            "predicted_trees": self._predicted_trees != _DEFAULT_PREDICTED_TREES,
            "rounds": network_of(self.model).settings["rounds"] != DEFAULT_ROUNDS,
        }
        if self.cfg["split"] == "paper" and (names := [name for name in is_set if is_set[name]]):
            raise PipelineError(
                f'With split = "paper" the labeller reads no tree, so remove {" and ".join(names)}.'
            )

    def _read_cfg(self) -> None:
        self._known_labels = set(self.cfg["known_labels"])
        add_to_glossary(self._known_labels)
        if self.cfg["tags"]:
            self._split = _SPLITS[self.cfg["split"]](self.cfg["tags"])
            keeps_to_known = self._option("valid_ud", self._valid_ud, False)
            self._collator = Collator(
                self._split,
                shares_root=self.cfg["shares_root"],
                known_labels=self._known_labels if keeps_to_known else (),
            )

    def _sizes(self) -> dict[str, Any]:
        sizes = self._split.sizes if self.cfg["tags"] else {"n_relations": []}
        return {"split": self.cfg["split"], **sizes}
