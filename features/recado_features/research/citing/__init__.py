"""Claims that rest on words which code has found on a page."""
