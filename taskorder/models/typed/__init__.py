"""Suggestions for typed fields: candidates from the texts and from earlier records, and a ranker for each field."""
