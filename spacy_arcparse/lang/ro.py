"""Romanian."""

from .facts import Abbreviations, Facts, FunctionWords

# The hyphen stays with the short word: `ne-` `au`, and `văzut` `-o`.
_CLITIC = (
    r"(?i)(?<![\p{L}-])(?:m|te|s|l|i|ne|v|le|mi|[țţ]i|[șş]i|n|(?:î|di|pri)ntr)-(?=[aăâeiîou]\p{L}*)"
    r"|(?<=\p{L}{3})(?<!ntr)-(?:o|l|i|mi|[țţ]i|[șş]i|ne|vă|le|te|se|mă)(?!\p{L})"
)


FACTS = Facts(
    abbreviations=Abbreviations(
        titles="Dl Dna Dr Prof Sf Str dl dna dr prof str",
        references="alin art fig nr pag",
    ),
    whole={"clitic": _CLITIC},
    apart={"clitic": _CLITIC},
    stand_ins=str.maketrans("şţŞŢ", "șțȘȚ"),
    words=FunctionWords(
        negations="nu*",
        conditions="dacă",
        negative_conjunctions="nici",
        negative_markers="fără",
        additions="și",
        contrasts="ci* dar*",
        between="dintre între",
        together="împreună",
        attitudes="afirma crede declara spune",
        implicatives="continua reuși începe",
        hedges="probabil*",
        source_markers="conform* potrivit",
    ),
)
