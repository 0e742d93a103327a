"""Choosing, ranking and comparing, and what a pattern must not silently mean."""

import json
import math
import random
import unicodedata

import pytest
from scipy.stats import chi2_contingency

from spacy_arcparse import Corpus, EnhancedMatcher, InputError, read_conllu
from spacy_arcparse.errors import InputWarning


def sentence(text, name=None, **fields):
    """Each word is FORM/LEMMA/UPOS/HEAD/DEPREL, with its DEPS after that if they differ."""
    lines = [f"# newdoc id = {name}", f"# fields = {json.dumps(fields)}"] * bool(name)
    number = 0
    for word in text.split():
        if "/" not in word:
            lines.append("\t".join([f"{number + 1}-{number + 2}", word, *"_" * 8]))
            continue
        form, lemma, upos, head, label, *deps = word.split("/")
        feats = "VerbForm=Inf" if upos == "VERB" else "_"
        cells = form, lemma, upos, "_", feats, head, label, *(deps or [f"{head}:{label}"]), "_"
        lines.append("\t".join([str(number := number + 1), *cells]))
    return "\n".join(lines) + "\n\n"


def clause(verb, name=None, **fields):
    return sentence(
        f"We/we/PRON/2/nsubj {verb}/{verb}/VERB/0/root ././PUNCT/2/punct", name, **fields
    )


@pytest.fixture
def corpus_of(tmp_path):
    def make(*sentences):
        (tmp_path / "in.conllu").write_text("".join(sentences))
        return Corpus(tmp_path / "in.conllu")

    return make


@pytest.fixture
def genres(corpus_of):
    rng = random.Random(0)
    verbs = {"news": "say " * 6 + "go eat", "mail": "say go go thank", "law": "say bind"}
    chosen = rng.choices(list(verbs), k=200)
    return corpus_of(
        *(
            clause(rng.choice(verbs[genre].split()), f"d{number}", genre=genre, year=number % 2)
            for number, genre in enumerate(chosen)
        )
    )


def counts(records, name):
    return {record[name]: record["count"] for record in records}


def test_keyness_is_scipys_g_test(genres):
    def part(*names):
        by_verb = genres.count("{upos:VERB}=v", "v.lemma", where={"genre": names})
        return counts(by_verb, "v.lemma"), 2 * sum(row["count"] for row in by_verb)

    for against, others in ((None, ("mail", "law")), ({"genre": "law"}, ("law",))):
        parts = part("news"), part(*others)
        rows = genres.count(
            "{upos:VERB}=v", "v.lemma", compare={"genre": "news"}, against=against, sort="keyness"
        )
        for row in rows:
            table = [(own.get(row["v.lemma"], 0), size) for own, size in parts]
            cells = [(count, size - count) for count, size in table]
            expected = chi2_contingency(cells, correction=False, lambda_="log-likelihood")
            assert row["keyness"] == pytest.approx(expected.statistic)
            first, second = ((count or 0.5) / size for count, size in table)
            assert row["log_ratio"] == pytest.approx(math.log2(first / second), abs=1e-4)
        assert rows[0]["log_ratio"] > 0 > rows[-1]["log_ratio"]


def test_where_sample_min_count_and_sort(genres, arcparse, tmp_path):
    every = genres.search("{upos:VERB}=v")
    chosen = genres.search("{upos:VERB}=v", where={"genre": ["news", "law"], "year": 1})
    assert chosen == [
        hit for hit in every if hit["document.genre"] != "mail" and hit["document.year"]
    ]
    sample = genres.search("{upos:VERB}=v", sample=20, seed=1)
    assert (len(sample), sample) == (20, [hit for hit in every if hit in sample])
    assert sample == genres.search("{upos:VERB}=v", sample=20, seed=1) != every[:20]
    assert sample != genres.search("{upos:VERB}=v", sample=20, seed=2)
    by_lemma = genres.search("{upos:VERB}=v", sort="v.lemma", limit=150)
    assert by_lemma == sorted(every, key=lambda hit: hit["v.lemma"])[:150]
    options = "--by", "v.lemma", "--where", "genre=news", "--min-count", 8, "--sort", "v.lemma"
    out = arcparse("count", "{upos:VERB}=v", tmp_path / "in.conllu", *options).out
    news = counts(genres.count("{upos:VERB}=v", "v.lemma", where={"genre": "news"}), "v.lemma")
    verbs = [line.partition(",")[0] for line in out.splitlines()[1:]]
    assert verbs == sorted(verb for verb in news if news[verb] >= 8)
    assert arcparse("count", "say", tmp_path / "in.conllu").out.startswith("count,per_thousand\r")
    with pytest.raises(InputError, match="no document of the corpus has a field 'genere'"):
        genres.count("{}", where={"genere": "news"})
    with pytest.warns(InputWarning, match="no genre 'News'; the nearest: 'news'"):
        genres.count("{}", where={"genre": "News"})


def test_two_words_of_a_pattern_are_two_words_and_logdice_is_at_most_14(corpus_of):
    corpus = corpus_of(
        sentence("big/big/ADJ/3/amod red/red/ADJ/3/amod hat/hat/NOUN/0/root ././PUNCT/3/punct"),
        sentence("old/old/ADJ/2/amod dog/dog/NOUN/0/root"),
    )
    assert counts(corpus.count("{}=n >amod {}=a >amod ({} -- {}=a)", "n.form"), "n.form") == {
        "hat": 1
    }
    [hat] = corpus.count("{lemma:hat}=n >amod {}", "n.lemma")
    assert (hat["count"], hat["per_thousand"], hat["logdice"]) == (2, 400, 14)


def test_an_edge_groups_by_the_label_that_was_matched(corpus_of):
    corpus = corpus_of(
        sentence("I/I/PRON/2/nsubj/2:nsubj|3:nsubj:xsubj try/try/VERB/0/root go/go/VERB/2/xcomp")
    )
    assert counts(corpus.count("{lemma:go} >=r {}", "r"), "r") == {"nsubj:xsubj": 1}
    assert counts(corpus.count("{lemma:go} > {}=d", "d.deprel"), "d.deprel") == {"nsubj:xsubj": 1}
    optional = corpus.search("{upos:VERB} ?>xcomp=r {}=x")
    assert [(hit["r.label"], hit["x.form"]) for hit in optional] == [("xcomp", "go"), (None, None)]


WRITTEN = [
    sentence("Es/es/PRON/2/nsubj findet/finden/VERB/0/root statt/statt/ADP/2/compound:prt"),
    sentence(
        "stattfinden/stattfinden/VERB/0/root im in/in/ADP/4/case dem/der/DET/4/det "
        + unicodedata.normalize("NFD", "Café/Café/NOUN/1/obl")
    ),
    sentence("Turn/turn/VERB/0/root over/over/ADP/1/compound:prt"),
    sentence("opbellen/op_bellen/VERB/0/root"),
]


@pytest.mark.parametrize(
    ("pattern", "count"),
    [
        ("{lemma:stattfinden}", 2),
        ("{lemma:finden}", 1),
        ("{lemma:turn over}", 1),
        ("{lemma:overturn}", 0),
        ("{lemma:opbellen}", 1),
        ("{token:im} <case {}", 1),
        ("{token:dem}", 0),
        ("im", 1),
        ("finden", 1),
        ("{form:Café}", 1),
        (unicodedata.normalize("NFD", "{lemma:/Café/}"), 1),
    ],
)
def test_words_are_found_as_a_reader_knows_them(corpus_of, vocab, tmp_path, pattern, count):
    assert corpus_of(*WRITTEN).count(pattern)[0]["count"] == count
    matcher = EnhancedMatcher(vocab)
    matcher.add("rule", pattern)
    assert sum(len(matcher(doc)) for doc in read_conllu(tmp_path / "in.conllu", vocab)) == count


@pytest.mark.parametrize(
    ("pattern", "advice"),
    [
        ("{} >dobl {}", "no label 'dobl'; the nearest: 'obl'"),
        ("{upos:verb}", "no upos 'verb'; the nearest: 'VERB'"),
        ("{Verbform:Inf}", "no feature 'Verbform'; the nearest: 'VerbForm'"),
        ("{VerbForm:inf}", "no VerbForm 'inf'; the nearest: 'Inf'"),
        ("{form:im}", "{token:im} does"),
    ],
)
def test_what_the_corpus_lacks_is_named(corpus_of, arcparse, tmp_path, pattern, advice):
    corpus_of(*WRITTEN)
    for command in ("search", "count"):
        assert advice in arcparse(command, pattern, tmp_path / "in.conllu").err


def test_a_pattern_that_explodes_is_refused_and_a_limit_stops_early(corpus_of):
    chain = " ".join(f"a/a/X/{head}/dep" for head in range(200))
    corpus = corpus_of(sentence(chain) * 3)
    with pytest.raises(InputError, match="over 200 partial matches for each word"):
        corpus.count("{}" + " .. {}" * 6)
    assert len(corpus.search("{} .. ({} . ({} . {}))", limit=5)) == 5
