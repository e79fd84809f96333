"""Work on a whole database: backups, sweeping up, and indexing anew."""
