import pytest

from spacy_arcparse.encoders.look_up import look_up


@pytest.mark.parametrize(
    ("language", "typed", "usual"),
    [
        ("nl", "POLITIE", "politie"),
        ("de", "FIRMA", "Firma"),
        ("de", "NATO", "NATO"),
        ("tr", "KAPIYI", "kapıyı"),
        ("es", "camion", "camión"),
        ("es", "Camion", "Camión"),
        ("es", "llego", "llego"),  # it is a word as it stands
        ("es", "cámion", "cámion"),
        ("es", "Xqzt’", "Xqzt’"),
        ("xx", "POLITIE", "POLITIE"),
    ],
)
def test_the_transformer_reads_the_usual_spelling(language, typed, usual):
    assert look_up(typed, language).spelling == usual


def test_forms_that_inflect_alike_have_the_same_hints():
    paint, sing, unknown = (
        look_up(form, "es").parts for form in ("pintaremos", "cantaremos", "xq")
    )
    assert paint[0] == sing[0] != look_up("pintaron", "es").parts[0]
    assert not set(paint) & set(unknown)
