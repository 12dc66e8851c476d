"""Calling models. Every call goes through `Models.complete`, which meters it."""
