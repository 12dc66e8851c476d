"""The tools that the model can call, and the gate that every call passes."""
