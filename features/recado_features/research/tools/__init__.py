"""Starting research, and citing."""
