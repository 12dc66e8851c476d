"""Words: the catalogue of messages, Markdown, URLs and time zones."""
