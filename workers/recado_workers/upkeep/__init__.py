"""What every worker does in the background for the layers below it."""
