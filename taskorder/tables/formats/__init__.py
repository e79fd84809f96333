"""Bytes to cells and back, a module for each file format."""
