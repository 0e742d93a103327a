"""Running a network without PyTorch.

`network` keeps a network's weights and ONNX models, and `onnx_model` runs those. `layout` and
`tree_index` build in NumPy the index arrays that the networks take. Inputs are cut into batches in
`batching`.
"""
