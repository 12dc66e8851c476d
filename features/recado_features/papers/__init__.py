"""Find answers in their papers, scans and notes; SQL on CSV, Excel and SQLite files."""

from recado_core.feature import Feature

from .data import DATA

FEATURE = Feature("papers", about=__doc__, family="data", requires=["documents"], data=DATA)
