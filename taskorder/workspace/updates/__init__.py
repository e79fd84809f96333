"""Keeping up with the system that the records come from: updates by id, their clashes, and undoing an import."""
