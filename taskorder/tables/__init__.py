"""Files to cells, cells to a form and its records, and back out."""
