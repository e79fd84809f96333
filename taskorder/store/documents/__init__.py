"""Documents: their files and words, and the records that have them."""
