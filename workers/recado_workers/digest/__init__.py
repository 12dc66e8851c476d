"""The digest: gather, choose, read, write. No step is left to a model to decide."""
