"""One module for each page. None is imported until it is visited."""
