"""Second answers to saved records: asking for them, ruling on the differences, and how well people agree."""
