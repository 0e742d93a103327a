from spacy_arcparse.words.lemmas import TaggedForm, learn_rules, lemma_of


def test_lemma_rules_keep_exceptions_and_reach_new_words():
    def verb(form):
        return TaggedForm(form, "VERB", "Past")

    known = {"walked": "walk", "jumped": "jump", "played": "play", "went": "go"}
    known |= {"tried": "try", "cried": "cry", "Talked": "talk", "Barked": "bark"}
    rules = learn_rules((verb(form), lemma) for form, lemma in known.items())
    new = {"Went": "go", "fried": "fry", "Kicked": "kick", "ed": "ed"}
    assert {form: lemma_of(verb(form), rules) for form in known | new} == known | new
    assert lemma_of(TaggedForm("seabed", "NOUN", ""), rules) == "seabed"
