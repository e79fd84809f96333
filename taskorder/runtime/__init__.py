"""Plumbing that knows nothing of forms: files, arrays, threads, processes and progress."""
