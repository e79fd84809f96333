"""The method: linear models for each label, their ensemble, and the choice of a set of labels."""
