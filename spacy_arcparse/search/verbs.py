"""A verb's lemma with its particle, as a dictionary lists it: `stattfinden`, or `give up`."""

from collections.abc import Sequence

from ..lang import facts_of

PARTICLE = "compound:prt"
JOINT = "_"  # Dutch treebanks write `op_bellen`


def whole_lemma(lemma: str, particles: Sequence[str]) -> str:
    """The verb's lemma joined with its particles.

    German and Dutch put the particle first, but a corpus does not say its language. So a verb is
    taken as German or Dutch if its lemma ends in n, and none of its particles is an English one.
    """
    particles = [particle.lower() for particle in particles]
    if JOINT in lemma.strip(JOINT):
        return lemma.replace(JOINT, "")
    if lemma.endswith("n") and set(particles).isdisjoint(facts_of("en").particles.split()):
        return "".join([*particles, lemma])
    return " ".join([lemma, *particles])
