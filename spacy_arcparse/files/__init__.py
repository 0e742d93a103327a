"""Opening, listing, reading and writing files, once for all commands. None of it needs spaCy.

- `streams` opens any file, `listing` and `folders` go through folders, and `cache` keeps files that
  are made once. `reading` and `writing` choose a file's format, and `writing` also writes JSON
  Lines and CSV.
- `text`, `markdown`, `records`, `tables` and `table_layout` read text to be parsed, as passages.
  `kinds` refuses files that hold no running text.
- `conllu`, `parsed_records`, `parquet` and `parquet_reading` write and read parses.
"""
