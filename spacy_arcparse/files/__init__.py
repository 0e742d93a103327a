"""Files other than treebanks: the cache, and the formats that running text comes in."""
