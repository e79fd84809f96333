"""What to preselect, and how well that works when records are replayed through an order."""
