"""A turn: from a message, through model calls and tools, to an answer."""
