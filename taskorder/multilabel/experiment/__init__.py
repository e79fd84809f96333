"""Choosing a method on validation records, and reporting its scores on test records."""
