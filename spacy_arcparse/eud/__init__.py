"""Enhanced Universal Dependencies in plain Python: the graph, and its form as four trees."""
