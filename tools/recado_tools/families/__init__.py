"""The built-in tools, one module for each family. Every module here is loaded."""
