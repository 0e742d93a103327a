"""Closed classes that UD has no feature for, or that some treebanks give none."""

from spacy.tokens import Token

from .multiword import form_of


class WordClass:
    """Words of any language, and by language those that mean something else in another."""

    def __init__(self, anywhere: str, **by_language: str) -> None:
        self._anywhere = frozenset(anywhere.split())
        self._by_language = {code: own.split() for code, own in by_language.items()}

    def __contains__(self, word: Token) -> bool:
        own = self._by_language.get(word.doc.lang_, ())
        spellings = form_of(word).lower(), word.lemma_.lower()
        return any(spelling in self._anywhere or spelling in own for spelling in spellings)


NEGATIONS = WordClass(
    """not n't n’t never neither nor nicht nie niet nooit ikke inte ei ne n' n’ jamais nunca não non
    не ні δεν לא tidak không değil 不 没 没有 未 ない ず 않 안""",
    ca="no",
    en="no",
    es="no",
    fr="pas",
    ro="nu",
)
NEGATIVE_PRONOUNS = WordClass(
    """nobody nothing none niemand nichts kein niets niks geen nadie nada ningún ninguno ninguém
    nenhum nessuno niente nulla ingen inget inga intet ingenting"""
)
# After a negation, these make it none.
ONLY = WordClass("only nur seulement solo sólo só alleen только")
IF = WordClass(
    """if unless wenn falls sofern indien mits tenzij hvis dersom ifall dacă если якщо pokud
    jestliže kdyby jeśli jeżeli gdyby pokiaľ keby ако ako če jos mikäli jei jeigu εάν αν eğer اگر
    إذا لو אם अगर यदि jika kalau nếu 如果 若""",
    ca="si",
    es="si",
    fr="si s' s’",
    hu="ha",
    it="se qualora",
    lv="ja",
    nl="als",
    pt="se caso",
    sk="ak",
    sv="om",
)
# Auxiliaries that stand with an infinitive and still say that it happens.
DO_HAVE_BE = WordClass("do have be haben sein hebben zijn avoir être avere essere haber ha")
# Before a recipient, in the Romance languages.
TO = WordClass("a à")
MEASURES = WordClass(
    """percent cent point degree dollar euro pound half third quarter factor minute hour day week
    month year inch foot mile metre meter"""
)
