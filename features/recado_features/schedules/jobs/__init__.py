"""What a reminder or a task does when it falls due."""
