"""Drawing and error analysis."""
