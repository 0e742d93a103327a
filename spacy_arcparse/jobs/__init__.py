"""Running a pipeline over files, in this process, in several, or on a Ray cluster.

`reading` cuts the input into jobs, a `worker` parses each job with an `annotator`, and `results`
joins what comes back. `parsing` does that for one output, and `folder` for an output per file. Each
has its own rule for when to use several `processes`, and hands out its work through `runner`. Only
`folder` can use a `cluster`.

`calibration` and `boundaries` run a pipeline over a treebank to fit its confidences and its
threshold for sentence boundaries.
"""
