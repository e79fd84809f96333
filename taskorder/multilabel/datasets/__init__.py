"""Labelled records from files and from forms."""
