"""The models that turn text into vectors. Each module imports heavy libraries: import it late."""
