"""Answering many records with no one looking, and what a sample of them vouches for. See docs/precision.md."""
