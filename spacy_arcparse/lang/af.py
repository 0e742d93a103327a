"""Afrikaans."""

from .facts import Facts

FACTS = Facts(
    cites_particle_first=True,
)
