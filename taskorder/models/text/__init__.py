"""What a model reads in a text: its terms, the names of values, and its likeness to other texts."""
