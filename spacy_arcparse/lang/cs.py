"""Czech."""

from .facts import Facts, FunctionWords, Pieces


def _contractions() -> dict[str, Pieces]:
    endings = ("", "ch", "s", "chom", "ste")
    conjunctions = {"aby": "aby", "kdyby": "když"}
    return {
        stem + end: (conjunctions[stem], "by" + end) for stem in conjunctions for end in endings
    }


FACTS = Facts(
    contractions=_contractions(),
    words=FunctionWords(
        conditions="pokud jestliže kdyby",
        negative_conjunctions="ani*",
        negative_markers="aniž",
        additions="a* i*",
        contrasts="ale* nýbrž",
        between="mezi",
        together="společně spolu",
        attitudes="chtít myslet prohlásit tvrdit uvést říci říkat",
        implicatives="pokračovat začít",
        hedges="možná prý údajně",
        source_markers="podle",
        unreal_markers="aby",
    ),
)
