"""What a column holds: its kind, and the values that its cells split into."""
