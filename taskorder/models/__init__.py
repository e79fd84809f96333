"""Models that give each value's probability, from a record's text and any of its other answers."""
