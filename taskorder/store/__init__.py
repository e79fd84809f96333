"""The database: its tables, their migrations, and a module of queries for each subject."""
