"""Running a network without PyTorch: its graphs, its weights, and the indices of a batch."""
