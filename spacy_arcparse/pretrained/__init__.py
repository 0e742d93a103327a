"""The pipelines that come with the package, their model cards, and wheels of any pipeline."""
