"""Fitting the pipes' confidences, and the threshold for sentences, to held-out sentences."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from spacy.language import Language
from spacy.tokens import Doc

from ..doc.sentences import word_indices
from ..doc.storage import Stored
from ..doc.to_treebank import sentence_graphs
from ..doc.tokens import Tokens
from ..doc.trees import read_trees
from ..errors import InputError
from ..eud.empty_nodes import collapse
from ..pipeline.base import HeadPipe
from ..pipeline.clearnlp.pipe import refuse_clearnlp_labels
from ..pipeline.confidence import fit_calibration
from ..pipeline.parser.pipe import BOUNDARY_THRESHOLD, ArcParser
from ..pipeline.splitter.pipe import EudTreeSplitter
from ..pipeline.splitter.writing import basic_confidences
from ..treebank.sentence import BLANK, Sentence
from .annotator import Annotator
from .boundaries import choose_threshold

_WORDS_OF_OLD_CALIBRATION = 500  # in `recalibrate`, it weighs as much as this many new words


@dataclass
class Outcomes:
    """Whether each prediction was right, and the probabilities that it came with."""

    right: list[bool] = field(default_factory=list)
    probabilities: list[tuple[float, ...]] = field(default_factory=list)

    def extend(self, other: "Outcomes") -> None:
        self.right += other.right
        self.probabilities += other.probabilities


def calibrate(nlp: Language, sentences: Sequence[Sentence], source: str) -> list[HeadPipe]:
    """Fit the parser's calibration, and then the splitter's, whose confidences build on the
    parser's. Returns the pipes that were fitted."""
    if not any(head is not None for sentence in sentences for head in sentence.heads):
        raise InputError.at(source, 1, "no word has a HEAD, so there is nothing to calibrate on")
    refuse_clearnlp_labels(nlp)
    pipes: list[HeadPipe] = [
        pipe for _, pipe in nlp.pipeline if isinstance(pipe, ArcParser | EudTreeSplitter)
    ]
    if not pipes:
        raise InputError("the pipeline has neither arc_parser nor eud_tree_splitter")
    if not any(gold.has_graph for gold in sentences):
        pipes = [pipe for pipe in pipes if isinstance(pipe, ArcParser)]
    for pipe in pipes:
        pipe.cfg["calibration"] = {}
        names = ("head", "dep") if isinstance(pipe, ArcParser) else ("basic", "further")
        pipe.cfg["calibration"] = fit_outcomes(outcomes(nlp, sentences, source), names)
        if isinstance(pipe, ArcParser) and not reads_gold_upos(nlp):
            threshold = choose_threshold(pipe, sentences)
            if threshold:
                pipe.cfg["calibration"][BOUNDARY_THRESHOLD] = [threshold]
    return pipes


def recalibrate(nlp: Language, sentences: Sequence[Sentence], source: str) -> None:
    """Replace the calibration by a weighted mean of itself and one fitted to these sentences.

    A fit to a few sentences alone would be erratic, so its weight grows with their words.
    """
    pipes = (pipe for _, pipe in nlp.pipeline if isinstance(pipe, ArcParser | EudTreeSplitter))
    if not (earlier := {pipe: pipe.cfg["calibration"] for pipe in pipes}):
        return
    words = sum(len(sentence.words) for sentence in sentences)
    share = words / (words + _WORDS_OF_OLD_CALIBRATION)
    for pipe in calibrate(nlp, sentences, source):
        old, new = earlier[pipe], pipe.cfg["calibration"]
        for name in old.keys() & new.keys():
            pairs = zip(old[name], new[name], strict=True)
            new[name] = [(1 - share) * before + share * after for before, after in pairs]
        pipe.cfg["calibration"] = old | new


def fit_outcomes(found: Mapping[str, Outcomes], names: Sequence[str]) -> dict[str, list[float]]:
    """The calibration of each kind of prediction in `names` that has outcomes."""
    return {
        name: fit_calibration(found[name].right, *zip(*found[name].probabilities, strict=True))
        for name in names
        if name in found
    }


def outcomes(
    nlp: Language, sentences: Sequence[Sentence], source: str, compared: Callable[[str], str] = str
) -> dict[str, Outcomes]:
    """Parse the sentences without their annotation, and judge each prediction against it.

    The keys are "head" and "dep" for the tree, "basic" for a graph's edge from the word's head in
    the tree, and "further" for any other edge. `compared` gives the part of an edge's label that
    has to be right.
    """
    keep = ("upos",) if reads_gold_upos(nlp) else ()
    parsed = Annotator(nlp).docs((sentence.only(*keep) for sentence in sentences), source)
    has_graphs = any(isinstance(pipe, EudTreeSplitter) for _, pipe in nlp.pipeline)
    found: dict[str, Outcomes] = {}
    for gold, (_, doc) in zip(sentences, parsed, strict=True):
        for name, right, probabilities in _judge(doc, gold, has_graphs, compared):
            found.setdefault(name, Outcomes()).right.append(right)
            found[name].probabilities.append(probabilities)
    return found


def reads_gold_upos(nlp: Language) -> bool:
    """Whether the pipeline was trained to take UPOS tags as its input."""
    return bool(nlp.config.interpolate().get("corpora", {}).get("dev", {}).get("gold_upos"))


def _judge(
    doc: Doc, gold: Sentence, has_graphs: bool, compared: Callable[[str], str]
) -> Iterator[tuple[str, bool, tuple[float, ...]]]:
    """For each prediction in one sentence: its kind, whether it is right, and its probabilities."""
    words = word_indices(doc)
    [tree] = read_trees(Tokens([doc]), [words])
    tokens = [doc[index] for index in words.tolist()]
    for token, word, expected in zip(
        tokens, map(tree.__getitem__, tree.ids), gold.words, strict=True
    ):
        head, label = token._.head_confidence, token._.dep_confidence
        if head is not None and expected.head != BLANK:
            yield "head", str(word.head) == expected.head, (head,)
            if expected.deprel != BLANK:
                yield "dep", word.deprel == expected.deprel, (label, head)
    if has_graphs and gold.has_graph:
        right = {(arc.head, arc.dependent, compared(arc.label)) for arc in collapse(gold.graph())}
        [(graph, _)] = sentence_graphs(Stored(doc), [words])
        for arc in collapse(graph):
            is_right = (arc.head, arc.dependent, compared(arc.label)) in right
            if arc.head == tree[arc.dependent].head:
                yield "basic", is_right, (arc.confidence,)
            else:
                [basic] = basic_confidences(doc, [tokens[arc.dependent - 1].idx])
                yield "further", is_right, (arc.confidence, basic)
