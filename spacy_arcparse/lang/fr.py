"""French."""

from .facts import Abbreviations, Facts, FunctionWords, Likeness, contraction_table

# A pronoun after its verb is a token with the hyphen: `avez` `-vous`, and `a` `-t-il`.
_CLITIC = (
    r"(?i)(?<=\p{L})(?<!rendez|garde-à|chez)-(?:t-)?"
    r"(?:je|tu|ils?|elles?|on|nous|vous|ce|moi|toi|lui|leur|les?|la|y|en)"
    r"(?=$|[^\p{L}-]|-(?:moi|toi|lui|leur|nous|en|y)\b)"
)
# Words that stay whole, though they have an apostrophe inside.
_ELISION = r"(?i)\b(?:aujourd'hui|quelqu'une?|presqu'îles?|prud'hom\w+)\b"


FACTS = Facts(
    abbreviations=Abbreviations(
        titles="Dr MM Mgr Mlle Mme Pr St Ste apr av cf env",
        references="art chap fig p pp tél vol",
        others="etc",
    ),
    whole={"clitic": _CLITIC, "fixed elision": _ELISION},
    apart={"clitic": _CLITIC},
    likenesses=[
        Likeness("des", (), "DET", ("un", "une", "les", "ces", "ses", "son", "sa", "cette")),
        Likeness("des", ("de", "les"), "ADP", ("de", "d'"), next_upos="DET"),
    ],
    contractions=contraction_table("""
        au=à+le aux=à+les auquel=à+lequel auxquels=à+lesquels auxquelles=à+lesquelles
        duquel=de+lequel desquels=de+lesquels desquelles=de+lesquelles
    """),
    words=FunctionWords(
        negations="ne* n' n’ jamais pas*",
        only="seulement",
        conditions="si* s'* s’*",
        plain_auxiliaries="avoir être",
        recipient_markers="à",
        negative_conjunctions="ni*",
        negative_markers="sans",
        additions="et*",
        contrasts="mais*",
        between="entre parmi",
        together="conjointement ensemble*",
        mutual_predicates="comparer fusionner marier négocier rencontrer",
        attitudes="""
            affirmer annoncer croire dire déclarer espérer estimer expliquer nier penser promettre
            prévoir souhaiter vouloir
        """,
        implicatives="commencer continuer finir parvenir réussir venir*",
        hedges="apparemment peut-être presque probablement présumé prétendument",
        source_markers="selon",
        factual_markers="après en*",
        unreal_markers="afin pour*",
        honorifics="m.* madame mme monsieur",
    ),
)
