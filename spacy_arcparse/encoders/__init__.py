"""From words to vectors: the encoders, and how pipes share one."""
