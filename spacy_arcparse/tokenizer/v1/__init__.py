"""TreebankTokenizer.v1, which pipelines in format 1 name. It opens them, but cannot learn."""
