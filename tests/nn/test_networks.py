import numpy as np
import pytest
import torch
from helpers import all_trees

from spacy_arcparse.arrays import UNKNOWN, map_arrays, slices
from spacy_arcparse.nn.arc_vectors import ArcVectorScorer
from spacy_arcparse.nn.biaffine import BiaffineScorer
from spacy_arcparse.nn.blocks import BiLSTM, pad, unpad
from spacy_arcparse.nn.body import Body
from spacy_arcparse.nn.encoder import FastEncoder
from spacy_arcparse.nn.losses import cross_entropy, tree_crf_loss
from spacy_arcparse.nn.neighbour_scorer import NeighbourScorer
from spacy_arcparse.nn.refinement import NeighbourLayer, Neighbours
from spacy_arcparse.nn.tree_labeller import TreeLabeller
from spacy_arcparse.runtime.arc_scores import ArcScores
from spacy_arcparse.runtime.layout import Layout
from spacy_arcparse.runtime.tree_index import TreeIndex
from spacy_arcparse.trees.search import sibling_triples


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(0)


def arc_vectors(**changes):
    settings = {
        "n_in": 8,
        "n_labels": 5,
        "projection_width": 6,
        "arc_width": 4,
        "kept_heads": 2,
        "layers": 1,
        "attention_heads": 2,
        "dropout": 0.0,
        "projection_dropout": 0.0,
        "distances": True,
        "score_all": False,
        "diagonal": False,
        "gumbel_noise": False,
        "straight_through": False,
    }
    settings |= changes
    return ArcVectorScorer(**{"kept_in_prediction": settings["kept_heads"]} | settings)


def neighbours():
    sizes = {"n_in": 8, "n_labels": 5, "projection_width": 6, "arc_width": 8}
    kept = {"kept_heads": 4, "kept_in_prediction": 3}
    return NeighbourScorer(**sizes, **kept, layers=2, dropout=0.0, projection_dropout=0.0)


def score(scorer, words, layout):
    index = map_arrays(lambda array: torch.from_numpy(array).to(words.device), layout.arcs(4))
    heads, filtered, *state = scorer(words, index)
    spans, siblings = slices(layout.lengths), []
    if hasattr(scorer, "siblings") and len(spans) == 1:
        siblings = [torch.einsum("hi,dij,sj->dhs", *scorer.siblings(words))]
    return ArcScores(spans, heads, filtered, lambda own: scorer.label(own, index, *state), siblings)


def crf2o():
    scorer = BiaffineScorer(
        n_in=8, n_labels=5, arc_width=6, label_width=4, sibling_width=3, dropout=0.0
    )
    for parameter in scorer.parameters():
        torch.nn.init.normal_(parameter, std=0.4)
    return scorer


@pytest.mark.parametrize("straight_through", [True, False])
def test_the_straight_through_term_gives_the_filter_a_gradient(straight_through):
    scorer = arc_vectors(score_all=True, straight_through=straight_through)
    words, layout = torch.randn(5, 8), Layout([5])
    scores = score(scorer, words, layout).heads
    cross_entropy(scores, [2, 0, 2, 3, 2]).backward()
    assert (scorer.filter.grad is not None and bool(scorer.filter.grad.any())) == straight_through
    torch.testing.assert_close(scores, score(scorer.eval(), words, layout).heads)


@pytest.mark.parametrize("diagonal", [False, True])
def test_the_filter_is_linear_in_arc_vectors_that_it_never_builds(diagonal):
    scorer, words = arc_vectors(distances=False, diagonal=diagonal), torch.randn(4, 8)
    heads, modifiers = (
        torch.cat([scorer.root[None], scorer.as_head(words)]),
        scorer.as_modifier(words),
    )
    weight = scorer.biaffine.weight
    if diagonal:
        tensor = torch.diag_embed(weight).transpose(0, 1)
        bias = (weight * torch.nn.init.normal_(scorer.biaffine.offset)).T
    else:
        tensor, bias = weight.view(6, 4, 6), scorer.biaffine.bias.view(6, 4)
    vectors = torch.einsum("hi,irj,mj->mhr", heads, tensor, modifiers) + heads @ bias
    torch.testing.assert_close(
        scorer.biaffine.contract(heads.expand(4, -1, -1), modifiers), vectors
    )
    legal = ~Layout([4]).illegal_heads(5)
    torch.testing.assert_close(
        score(scorer, words, Layout([4])).filter[legal], (vectors @ scorer.filter)[legal]
    )


@pytest.mark.parametrize("score_all", [True, False])
def test_unkept_arcs_skip_refinement(score_all):
    scorer, words, layout = arc_vectors(score_all=score_all).eval(), torch.randn(6, 8), Layout([6])
    before = score(scorer, words, layout)
    labels = before.label(torch.arange(7).expand(6, -1))
    kept = torch.zeros(6, 7, dtype=torch.bool).scatter(1, before.filter.topk(2).indices, True)
    for parameter in scorer.refinement.parameters():
        torch.nn.init.normal_(parameter)
    after = score(scorer, words, layout)
    assert torch.equal(before.heads != after.heads, kept)
    assert torch.equal((labels != after.label(torch.arange(7).expand(6, -1))).any(dim=2), kept)


def test_fewer_arcs_may_be_kept_in_prediction():
    scorer = arc_vectors(kept_heads=4, kept_in_prediction=2)
    for is_training, kept in ((True, 4), (False, 2)):
        scores = score(scorer.train(is_training), torch.randn(6, 8), Layout([6]))
        assert (scores.heads != scores.filter).sum(dim=1).tolist() == [kept] * 6


def test_gumbel_noise_acts_in_training_only():
    scorer, words, layout = arc_vectors(gumbel_noise=True), torch.randn(9, 8), Layout([9])
    assert not torch.equal(score(scorer, words, layout).heads, score(scorer, words, layout).heads)
    scorer.eval()
    assert torch.equal(score(scorer, words, layout).heads, score(scorer, words, layout).heads)


@pytest.mark.parametrize(
    "make",
    [
        lambda: arc_vectors(kept_heads=4),
        lambda: arc_vectors(layers=0, score_all=True),
        crf2o,
        neighbours,
    ],
)
def test_neighbours_in_a_batch_change_no_score(make):
    scorer, lengths = make().eval(), [20, 1, 3, 3, 5, 5]
    words = torch.randn(sum(lengths), 8)
    together = score(scorer, words, Layout(lengths)).heads.split(lengths)
    for own, expected in zip(words.split(lengths), together, strict=True):
        torch.testing.assert_close(
            score(scorer, own, Layout([len(own)])).heads[:, : len(own) + 1],
            expected[:, : len(own) + 1],
        )


def test_each_attention_head_reads_its_kind_of_neighbour():
    """Against attention computed for one arc at a time. Node 0 is the root of every sentence."""
    lengths, k, part = [5, 3, 4], 2, 3
    layer, n_words = NeighbourLayer(4 * part), sum(lengths)
    index = map_arrays(torch.from_numpy, Layout(lengths).arcs(k))
    chosen = torch.rand(index.illegal.shape).masked_fill(index.illegal, -1).topk(k).indices
    heads, bias = index.nodes.gather(1, chosen), -3 * torch.rand(n_words, k)
    vectors = torch.randn(n_words, k, 4 * part)
    projected = layer.attention_in(vectors).split(part, dim=2)
    sentence_of = np.repeat(range(len(lengths)), lengths)
    arcs = {(w, slot): (int(heads[w, slot]), w + 1) for w in range(n_words) for slot in range(k)}
    kinds = [  # the places of query, key and value, and whether the arc a -> b sees c -> d
        ((0, 2, 4), lambda a, b, c, d: c == a and d != b),
        ((1, 3, 5), lambda a, b, c, d: c == b),
        ((6, 7, 8), lambda a, b, c, d: d == a),
        ((9, 10, 11), lambda a, b, c, d: d == b),
    ]

    def heard_by(arc, places, sees):
        queries, keys, values = (projected[place] for place in places)
        near = [other for other in arcs if sentence_of[other[0]] == sentence_of[arc[0]]]
        seen = [other for other in near if sees(*arcs[arc], *arcs[other])]
        logits = [queries[arc] @ keys[other] / part**0.5 + bias[other] for other in seen]
        weights = torch.stack([torch.tensor(0.0), *logits]).softmax(0)
        return weights @ torch.stack([torch.zeros(part), *(values[other] for other in seen)])

    heard = torch.stack([torch.cat([heard_by(arc, *kind) for kind in kinds]) for arc in arcs])
    attended = vectors + layer.attention_out(heard.view(n_words, k, -1))
    found = layer(vectors, Neighbours.of(heads, bias, k, index))
    torch.testing.assert_close(found, attended + layer.feed_forward(attended))


def test_the_bilstm_equals_a_packed_one():
    ours, packed = (
        BiLSTM(n_in=3, n_out=8),
        torch.nn.LSTM(3, 4, bidirectional=True, batch_first=True),
    )
    reverse = {f"{name}_reverse": value for name, value in ours.backward.state_dict().items()}
    packed.load_state_dict(ours.onward.state_dict() | reverse)
    layout, words = Layout([2, 5]), torch.randn(7, 3)
    expected = torch.cat([packed(own)[0] for own in words.split([2, 5])])
    padding = map_arrays(torch.from_numpy, layout.padding)
    torch.testing.assert_close(unpad(ours(pad(words, padding), padding.lengths), padding), expected)


@pytest.mark.parametrize(
    ("make", "projective"), [(arc_vectors, False), (arc_vectors, True), (crf2o, True)]
)
@pytest.mark.parametrize("gold", [[2, 0, 2, 2], [2, UNKNOWN, UNKNOWN, 3]])
def test_the_crf_loss_and_its_gradient_equal_enumeration(make, projective, gold):
    words = torch.randn(4, 8, requires_grad=True)
    scores = score(make(), words, Layout([4]))

    def total(trees):
        own = [
            scores.heads[range(4), heads].sum()
            + sum(
                own[word - 1, head, sibling - 1]
                for word, head, sibling in sibling_triples(heads)
                for own in scores.siblings
            )
            for heads in trees
        ]
        return torch.stack(own).logsumexp(0)

    trees = all_trees(4, projective)
    expected = total(trees) - total(
        [
            heads
            for heads in trees
            if all(b in (a, UNKNOWN) for a, b in zip(heads, gold, strict=True))
        ]
    )
    loss = tree_crf_loss(scores, np.array(gold), projective)
    torch.testing.assert_close(loss, expected)
    torch.testing.assert_close(
        *(torch.autograd.grad(own, words, retain_graph=True) for own in (loss, expected))
    )


def test_the_networks_stay_on_their_device():
    """The meta device has no data, so a copy to the host fails, as does a stray host tensor."""
    layout = Layout([5, 2])
    sizes = {"embed_width": 4, "word_rows": 9, "part_rows": 9, "dropout": 0.1}
    encoder = Body(FastEncoder(width=8, depth=1, **sizes).to("meta"))
    forms = encoder.learn("embed", np.zeros((7, 9), np.int64))
    words = encoder.learn("read", forms, layout.position, layout.position, layout.padding)
    scorers = (arc_vectors(kept_heads=4, gumbel_noise=True, straight_through=True), crf2o())
    outputs = [score(scorer.to("meta"), words, layout).heads for scorer in scorers]

    sizes = {"n_brackets": [3] * 4, "n_relations": [3] * 4, "n_deprels": 3, "n_cases": 1}
    run = Body(TreeLabeller(n_in=8, width=8, rounds=1, dropout=0.1, **sizes).to("meta")).learn
    heads, ends = np.array([0, 1, 1, 1, 1, 2, 0]), np.array([1, 5])
    tree = TreeIndex(heads, heads, 3, layout)
    states, _ = run("read_tree", words, tree.nodes)
    edges, *_ = run("label_edges", states, tree.edges(ends, heads[ends]))
    outputs.append(run("score_markers", states, edges, tree.markers(ends, heads[ends])))
    outputs.append(run("score_heads", states, *tree.candidates(ends, np.array([1, 2]))))
    assert all(output.is_meta for output in outputs)
