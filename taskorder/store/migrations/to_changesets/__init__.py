"""The data's part of migration 0009: versions, files, clashes and queued rows are retold as changesets.

It has its own copy of each rule that it needs, as format 3 has them, since taskorder's other modules will change.
"""
