"""The parts of the Multi-label F1 page."""
