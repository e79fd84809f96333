"""Conditions, checks and sections: what applies to a record, and what must be asked before what."""
