"""The parts of the Forms page."""
