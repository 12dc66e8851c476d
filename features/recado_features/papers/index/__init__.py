"""The index of papers. The files are the record, so it can always be made again."""
