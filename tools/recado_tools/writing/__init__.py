"""Making documents and charts, in a parser's process."""
