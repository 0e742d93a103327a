"""On model-labelled gold graphs. A word is `form/UPOS/edges`, and its first edge is the tree's.

Its features may follow, after another slash.
"""

import pytest
import spacy
from spacy.tokens import Doc

from spacy_arcparse import clauses, load
from spacy_arcparse.doc.from_treebank import sentences_to_doc
from spacy_arcparse.treebank.sentence import Row, Sentence

# After each sentence its clauses: subject | predicate | object | indirect object | obliques.
CASES = {
    "en particle": (
        "Ada/PROPN/2:nsubj gave/VERB/0:root up/ADP/2:compound:prt her/PRON/6:nmod:poss "
        "old/ADJ/6:amod job/NOUN/2:obj ./PUNCT/2:punct",
        "Ada | gave up | her old job | |",
    ),
    "en objects and obliques": (
        "She/PRON/2:nsubj sent/VERB/0:root Bob/PROPN/2:iobj a/DET/5:det letter/NOUN/2:obj "
        "because/ADP/8:case of/ADP/6:fixed rain/NOUN/2:obl:because_of today/NOUN/2:obl:unmarked",
        "She | sent | a letter | Bob | because of: rain, : today",
    ),
    "en negation": (
        "Google/PROPN/4:nsubj did/AUX/4:aux not/PART/4:advmod buy/VERB/0:root Twitter/PROPN/4:obj",
        "Google | NOT buy | Twitter | |",
    ),
    "en shared negation": (
        "He/PRON/4:nsubj|6:nsubj did/AUX/4:aux not/PART/4:advmod sing/VERB/0:root or/CCONJ/6:cc "
        "dance/VERB/4:conj:or",
        "He | NOT sing | | |",
        "He | NOT dance | | |",
    ),
    "en negation of one conjunct": (
        "He/PRON/4:nsubj|6:nsubj did/AUX/4:aux not/PART/4:advmod sing/VERB/0:root but/CCONJ/6:cc "
        "danced/VERB/4:conj:but",
        "He | NOT sing | | |",
        "He | danced | | |",
    ),
    "en not only": (
        "He/PRON/4:nsubj not/PART/4:advmod only/ADV/4:advmod sings/VERB/0:root",
        "He | sings | | |",
    ),
    "en passive": (
        "Bread/NOUN/3:nsubj:pass was/AUX/3:aux:pass baked/VERB/0:root by/ADP/6:case the/DET/6:det "
        "baker/NOUN/3:obl:agent",
        "the baker | baked | Bread | |",
    ),
    "en passive of the receiver": (
        "She/PRON/3:nsubj:pass was/AUX/3:aux:pass given/VERB/0:root bread/NOUN/3:obj",
        "| given | bread | She |",
    ),
    "en amount": (
        "Levels/NOUN/3:nsubj:pass were/AUX/3:aux:pass cut/VERB/0:root by/ADP/6:case "
        "50/NUM/6:nummod %/SYM/3:obl:agent",
        "| cut | Levels | | by: 50 %",
    ),
    "en share of the doers": (
        "It/PRON/3:nsubj:pass was/AUX/3:aux:pass seen/VERB/0:root by/ADP/5:case "
        "half/NOUN/3:obl:agent of/ADP/7:case us/PRON/5:nmod:of",
        "half of us | seen | It | |",
    ),
    "en nobody": (
        "Nobody/PRON/2:nsubj|4:nsubj:xsubj wants/VERB/0:root to/PART/4:mark go/VERB/2:xcomp",
        "Nobody | NOT wants | | |",
        "Nobody | go | | |",
    ),
    "de dative, and kein": (
        "Ich/PRON/2:nsubj gebe/VERB/0:root dem/DET/4:det/Case=Dat Kunden/NOUN/2:obl:arg "
        "kein/DET/6:det Geld/NOUN/2:obj",
        "Ich | NOT gebe | kein Geld | dem Kunden |",
    ),
    "es doubled dative": (
        "Le/PRON/2:obl:arg/Case=Dat doy/VERB/0:root pan/NOUN/2:obj a/ADP/5:case "
        "Ana/PROPN/2:obl:arg",
        "| doy | pan | Ana |",
    ),
    "es dative as a second object": (
        "Me/PRON/2:obj/Case=Dat dio/VERB/0:root pan/NOUN/2:obj",
        "| dio | pan | Me |",
    ),
    "fr complement that is no recipient": (
        "Je/PRON/2:nsubj pense/VERB/0:root à/ADP/4:case Marie/PROPN/2:obl:arg",
        "Je | pense | | | à: Marie",
    ),
    "en participle": (
        "bread/NOUN/0:root baked/VERB/1:acl by/ADP/4:case Ada/PROPN/2:obl:agent",
        "Ada | baked | bread | |",
    ),
    "en shared arguments": (
        "Ada/PROPN/4:nsubj|6:nsubj and/CCONJ/3:cc Bob/PROPN/1:conj:and|4:nsubj|6:nsubj "
        "knead/VERB/0:root and/CCONJ/6:cc shape/VERB/4:conj:and dough/NOUN/4:obj|6:obj",
        "Ada and Bob | knead | dough | |",
        "Ada and Bob | shape | dough | |",
    ),
    "en control": (
        "We/PRON/2:nsubj asked/VERB/0:root her/PRON/2:iobj|5:nsubj:xsubj to/PART/5:mark "
        "leave/VERB/2:xcomp",
        "We | asked | | her |",
        "her | leave | | |",
    ),
    "en relative": (
        "The/DET/2:det dog/NOUN/6:nsubj|5:obj that/PRON/2:ref Ada/PROPN/5:nsubj "
        "fed/VERB/2:acl:relcl sleeps/VERB/0:root",
        "Ada | fed | The dog | |",
        "The dog that Ada fed | sleeps | | |",
    ),
    "en relative with a marker": (
        "It/PRON/4:nsubj is/AUX/4:cop the/DET/4:det house/NOUN/0:root|8:obl:in in/ADP/6:case "
        "which/PRON/4:ref she/PRON/8:nsubj lives/VERB/4:acl:relcl",
        "It | the house in which she lives | | |",
        "she | lives | | | in: the house",
    ),
    "en copula": (
        "Ada/PROPN/5:nsubj is/AUX/5:cop not/PART/5:advmod a/DET/5:det baker/NOUN/0:root "
        "./PUNCT/5:punct",
        "Ada | NOT a baker | | |",
    ),
    "en clause as object": (
        "She/PRON/2:nsubj said/VERB/0:root that/SCONJ/5:mark he/PRON/5:nsubj left/VERB/2:ccomp",
        "She | said | that he left | |",
        "he | left | | |",
    ),
    "de particle, objects, oblique, negation": (
        "Er/PRON/2:nsubj gibt/VERB/0:root ihr/PRON/2:iobj das/DET/5:det Buch/NOUN/2:obj "
        "vor/ADP/7:case Ostern/PROPN/2:obl:vor nicht/PART/2:advmod zurück/ADP/2:compound:prt",
        "Er | NOT gibt ihr das Buch vor Ostern nicht zurück | das Buch | ihr | vor: Ostern",
    ),
    "de passive and relative": (
        "Das/DET/2:det Brot/NOUN/11:nsubj|7:nsubj:pass ,/PUNCT/7:punct das/PRON/2:ref "
        "von/ADP/6:case Ada/PROPN/7:obl:agent gebacken/VERB/2:acl:relcl wurde/AUX/7:aux:pass "
        ",/PUNCT/7:punct ist/AUX/11:cop frisch/ADJ/0:root",
        "Ada | gebacken | Das Brot | |",
        "Das Brot , das von Ada gebacken wurde | frisch | | |",
    ),
    "de control and sharing": (
        "Sie/PRON/2:nsubj|4:nsubj:xsubj|7:nsubj:xsubj versucht/VERB/0:root zu/PART/4:mark "
        "singen/VERB/2:xcomp und/CCONJ/7:cc zu/PART/7:mark tanzen/VERB/4:conj:und|2:xcomp",
        "Sie | versucht | | |",
        "Sie | singen | | |",
        "Sie | tanzen | | |",
    ),
    "sv particle, objects, oblique, negation": (
        "Han/PRON/2:nsubj gav/VERB/0:root tillbaka/ADV/2:compound:prt henne/PRON/2:iobj "
        "boken/NOUN/2:obj i/ADP/7:case maj/NOUN/2:obl:i och/CCONJ/10:cc hon/PRON/10:nsubj "
        "log/VERB/2:conj:och inte/PART/10:advmod",
        "Han | gav tillbaka | boken | henne | i: maj",
        "hon | NOT log | | |",
    ),
    "sv passive, relative and copula": (
        "Brödet/NOUN/7:nsubj|3:nsubj:pass som/PRON/1:ref bakades/VERB/1:acl:relcl av/ADP/5:case "
        "Ada/PROPN/3:obl:agent är/AUX/7:cop färskt/ADJ/0:root",
        "Ada | bakades | Brödet | |",
        "Brödet som bakades av Ada | färskt | | |",
    ),
    "sv control and sharing": (
        "Hon/PRON/2:nsubj|3:nsubj|5:nsubj försöker/VERB/0:root köpa/VERB/2:xcomp och/CCONJ/5:cc "
        "sälja/VERB/3:conj:och|2:xcomp hus/NOUN/3:obj|5:obj",
        "Hon | försöker | | |",
        "Hon | köpa | hus | |",
        "Hon | sälja | hus | |",
    ),
}


def sentence(words):
    rows = []
    for number, word in enumerate(words.split(), 1):
        form, upos, deps, feats, *_ = *word.split("/"), "_"
        head, _, label = deps.split("|")[0].partition(":")
        rows.append(
            Row(str(number), form, upos=upos, feats=feats, head=head, deprel=label, deps=deps)
        )
    return Sentence([], rows)


def described(clause):
    predicate = "NOT " * clause.negated + clause.predicate.text
    obliques = ", ".join(f"{marker}: {span}" for marker, span in clause.obliques)
    parts = clause.subject, predicate, clause.object, clause.indirect_object, obliques
    return " ".join(" | ".join(str(part or "") for part in parts).split())


@pytest.mark.parametrize("name", CASES)
def test_clauses_of_gold_graphs(vocab, name):
    words, *expected = CASES[name]
    assert list(map(described, clauses(sentences_to_doc(vocab, [sentence(words)])))) == expected


def test_a_span_gives_its_own_clauses_as_spans_of_the_doc(vocab):
    doc = sentences_to_doc(vocab, [sentence(words) for words, *_ in CASES.values()])
    assert [clause for span in doc.sents for clause in clauses(span)] == clauses(doc)
    [clause] = clauses(doc[1:2])
    assert (clause.subject, clause.lemma, clause.copula) == (doc[:1], "gave up", None)


def test_an_elided_verb_is_the_one_before(vocab):
    rows = sentence(
        "Ada/PROPN/2:nsubj drinks/VERB/0:root tea/NOUN/2:obj Bob/PROPN/2:conj milk/NOUN/4:orphan"
    ).rows
    rows[3:] = [
        rows[3]._replace(deps="4.1:nsubj"),
        Row("4.1", upos="VERB", deps="2:conj"),
        rows[4]._replace(deps="4.1:obj"),
    ]
    found = clauses(sentences_to_doc(vocab, [Sentence([], rows)]))
    assert list(map(described, found)) == ["Ada | drinks | tea | |", "Bob | drinks | milk | |"]


def test_it_needs_a_graph_unless_there_are_no_words(vocab):
    assert clauses(Doc(vocab)) == clauses(Doc(vocab, [" "])) == []
    with pytest.raises(ValueError, match="no enhanced graph"):
        clauses(Doc(vocab, ["Go"]))


@pytest.mark.parametrize(
    ("language", "word", "negated"),
    [("ro", "nu", True), ("sv", "nu", False), ("fr", "pas", True), ("nl", "pas", False)],
)
def test_a_negation_of_one_language_is_none_in_another(language, word, negated):
    words = sentence(f"x/VERB/0:root {word}/ADV/1:advmod")
    [clause] = clauses(sentences_to_doc(spacy.blank(language).vocab, [words]))
    assert clause.negated == negated


def meanings(doc):
    """Of each clause: its lemma, modal, mood, person and number, and its parent's lemma."""
    return [
        " ".join(
            str(part)
            for part in ("NOT" * own.negated, own.lemma, own.modal, own.mood, own.person)
            + (own.number, own.parent and f"<{own.parent.lemma}")
            if part
        )
        for own in clauses(doc)
    ]


@pytest.fixture(scope="module")
def english():
    return load()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I don't want to cancel.", "NOT want statement 1 Sing; cancel statement 1 Sing <want"),
        ("Nobody came.", "NOT come statement 3 Sing"),
        ("We received no invoice.", "NOT receive statement 1 Plur"),
        ("It could have been stolen.", "steal could statement 3 Sing"),
        (
            "They should call and apologize.",
            "call should statement 3 Plur; apologize should statement 3 Plur",
        ),
        ("If it rains, we stay.", "rain condition 3 Sing <stay; stay statement 1 Plur"),
        ("I wonder if it works.", "wonder statement 1 Sing; work question 3 Sing <wonder"),
        ("I paid, can you send it?", "pay statement 1 Sing; send can question 2"),
        ("Does she want to go?", "want question 3 Sing; go question 3 Sing <want"),
        ("where is my order", "where question 3 Sing"),
        ("I left when it rained.", "leave statement 1 Sing; rain statement 3 Sing <leave"),
        ("Don't send it.", "NOT send command 2"),
    ],
)
def test_english_clauses_keep_their_meaning(english, text, expected):
    assert "; ".join(meanings(english(text))) == expected


def test_an_amount_is_no_doer(english):
    [clause] = clauses(english("Levels were reduced by 50%."))
    assert described(clause) == "| reduced | Levels | | by: 50%"


def test_a_parent_may_lie_outside_the_span(english):
    doc = english("I don't want to cancel.")
    assert [clause.parent for clause in clauses(doc[4:])] == clauses(doc)[:1]


@pytest.mark.parametrize(
    ("language", "cases"),
    [
        (
            "de",
            {
                "Ich möchte die Schuhe zurückgeben.": ("zurückgeben möchte statement 1 Sing", None),
                "Ich gebe dem Kunden das Geld.": ("geben statement 1 Sing", "dem Kunden"),
            },
        ),
        (
            "es",
            {
                "Quiero cancelar el pedido.": (
                    "querer statement 1 Sing; cancelar statement 1 Sing <querer",
                    None,
                ),
                "Envíame la factura.": ("enviar command 2 Sing", "me"),
            },
        ),
        ("fr", {"J'ai donné le livre à Marie.": ("donner statement 1 Sing", "Marie")}),
    ],
)
def test_other_languages_keep_their_meaning(language, cases):
    nlp = load(language)
    for text, expected in cases.items():
        recipient = clauses(doc := nlp(text))[0].indirect_object
        assert ("; ".join(meanings(doc)), recipient and recipient.text) == expected
