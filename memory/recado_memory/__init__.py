"""What Recado remembers. Every read and write is bound to an audience."""
