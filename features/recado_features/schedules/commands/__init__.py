"""Commands and buttons for schedules."""
