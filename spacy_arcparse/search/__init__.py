"""Patterns over parses: matched on a Doc, or searched and counted in a stored corpus."""
