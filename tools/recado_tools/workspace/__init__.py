"""An audience's files: what is in reach, the tools, and undo."""
