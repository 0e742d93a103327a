"""What is made for people to look at: drawings, tables for a terminal, and the error analysis.

`svg.py` draws one sentence, and `drawing.py` puts such drawings into pages. `terminal.py` prints
tables and trees as text. `analysis.py` and `enhancements.py` compute the numbers of the error
analysis, which `report.py` and `plots.py` lay out as a page.
"""
