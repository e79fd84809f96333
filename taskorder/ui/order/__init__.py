"""The parts of the Order page."""
