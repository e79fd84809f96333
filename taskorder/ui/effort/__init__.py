"""The parts of the Effort page."""
