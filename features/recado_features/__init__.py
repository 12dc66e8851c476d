"""One folder for each thing that a person would name. docs/development.md shows how to add one."""
