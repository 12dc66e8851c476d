"""Papers and questions about them. All of it is invented, and model-written."""
