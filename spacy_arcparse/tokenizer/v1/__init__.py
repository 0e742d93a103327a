"""TreebankTokenizer.v1, for the pipelines and configs that name it."""
