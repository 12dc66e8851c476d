"""The search by meaning. Chroma holds a vector for each memory, and no text."""
