"""Everything that Recado stores, in one archive and back."""
