"""Finding the table among the cells: its header, its records, and columns that belong together."""
