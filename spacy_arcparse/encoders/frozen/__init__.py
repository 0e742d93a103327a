"""The lower layers of a public transformer, frozen, under a small network that is trained.

A pipeline stores only the transformer's identity and any adapters. On first use, `source` fetches
the published weights, and `conversion` merges the adapters into them and writes an int8 file to the
cache. `int8` runs that file. `network` ties these to the small network, and `architecture` makes a
spaCy layer of it.
"""
