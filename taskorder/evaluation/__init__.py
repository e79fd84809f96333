"""What suggestions save on held-out records, and the paper's comparison of orders."""
