"""What the model can load when it needs it: skills, and families of tools."""
