"""PDF files. All of this runs in a parser's process."""
