"""Slovak."""

from .facts import Facts, FunctionWords

FACTS = Facts(
    words=FunctionWords(
        conditions="pokiaľ keby ak*",
        negative_conjunctions="ani*",
        additions="a* aj* i*",
        contrasts="ale*",
        between="medzi",
        together="spoločne spolu",
        attitudes="chcieť myslieť povedať tvrdiť uviesť",
        implicatives="pokračovať začať",
        hedges="možno vraj údajne",
        source_markers="podľa",
        unreal_markers="aby",
    ),
)
