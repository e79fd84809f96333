"""Working through a long queue: coding what a sample vouches for, and reviewing one field of many records at once."""
