"""`recado eval`: everyday tasks, put to the configured model and judged by code."""
