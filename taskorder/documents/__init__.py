"""PDFs, photos, scans and text files: their words, and pictures of their pages. `reader.py` is the way in."""
