"""The lower layers of a public transformer, frozen, under a small network that is trained."""
