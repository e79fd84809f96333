"""The one way in which records change: `commit` stores a changeset, and `revert` takes one back."""
