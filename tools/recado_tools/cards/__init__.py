"""What the model can do about a card that waits for a tap."""
