"""What analysts ask of a form's records. Slow results are jobs, and are kept."""
