"""`python -m spacy_arcparse` runs the `arcparse` command."""

from .cli import main

if __name__ == "__main__":
    main()
