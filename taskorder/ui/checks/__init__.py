"""The Records page's tab for second answers."""
