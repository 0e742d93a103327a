"""Hungarian."""

from .facts import Facts, FunctionWords

FACTS = Facts(
    cites_particle_first=True,
    words=FunctionWords(
        conditions="ha*",
    ),
)
