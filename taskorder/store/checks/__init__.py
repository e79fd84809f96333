"""Blind checks, and what coding runs filled in."""
