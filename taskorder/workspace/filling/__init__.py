"""Filling in one record: its draft, the walk through its fields, and its Save."""
