"""What `spacy train` needs: the corpus reader, batcher, optimizer, callbacks and scorers."""
