"""Write short English sentences in which no article tells the verb from a modifier.

In "The sale of Initech angered workers", a small network takes "angered" for an adjective, since
running text seldom shows it the pattern. The teacher reads these sentences, and the student learns
from its parses. The words are our own choice, and the sentences need not make sense.
"""

import argparse
import random
from collections.abc import Iterator
from pathlib import Path

NAMES = """
    Altair Boeing Brazil Canada Contoso Denver Egypt Fabrikam Helsinki Intel Japan Kenya Lena Lisbon
    Maria Nokia Norway Omar Orion Peru Siemens Texas Toyota Umbra Vertex Wendell Zenith Zoe
"""
EVENTS = """
    analysis approval ban choice collapse criticism defeat departure discovery dismissal endorsement
    expansion handling inspection launch nomination portrait rejection rescue study support survey
"""
# Each is a past tense, a participle and, without its ending, often a noun.
VERBS = """
    affected annoyed attracted blocked boosted calmed caused changed confused cut delayed delighted
    divided doubled drew encouraged ended frightened helped hit hurt impressed increased inspired
    lifted lowered pleased prompted puzzled raised reassured reduced saved sparked split startled
    stunned triggered troubled united upset
"""
OBJECTS = """
    banks buyers changes costs critics customers doctors experts exports fans farmers fears hopes
    jobs lawmakers markets observers officials parents prices profits protests questions residents
    rivals sales scientists students talks traders unions voters wages
"""
SUBJECTS = (
    "{name}'s {event} of {other}",
    "{name}'s {event} of {other}",
    "The {event} of {other}",
    "The {event} in {other}",
    "{name}'s {event}",
    "The board's {event} of {other}",
    "News from {other}",
    "A deal with {other}",
    "{name}",
)
# The second kind keeps the student from learning that every such word is the verb.
SENTENCES = (*["{subject} {verb} {things}."] * 4, "{subject} {verb} the {modifier} {things}.")
COUNT = 2000


def sentences() -> Iterator[str]:
    choice = random.Random(0).choice
    names, events, verbs, objects = map(str.split, (NAMES, EVENTS, VERBS, OBJECTS))
    for _ in range(COUNT):
        subject = choice(SUBJECTS).format(
            name=choice(names), event=choice(events), other=choice(names)
        )
        modifier = choice([verb for verb in verbs if verb.endswith("ed")])
        words = {"subject": subject, "verb": choice(verbs), "things": choice(objects)}
        yield choice(SENTENCES).format(**words, modifier=modifier)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.parse_args().output.write_text("\n".join(sentences()) + "\n", encoding="utf-8")
