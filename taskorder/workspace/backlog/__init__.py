"""Working through a long queue: coding its sure answers, and reviewing one field of many records at once."""
