"""From pairwise preferences (Ω) to the order in which fields are asked."""
