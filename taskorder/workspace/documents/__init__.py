"""The documents of records: keeping, reading and showing them, and finding one that was keyed in before."""
