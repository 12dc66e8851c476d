"""Speech to text on this machine. The model is loaded only in a process of its own."""
