"""Workbooks: xlsx, xls and ods. All of this runs in a parser's process."""
