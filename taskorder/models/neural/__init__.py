"""The network inside the default model, and its training."""
