"""Keeping up with the system that the records come from: its files, and its calls to the API."""
