"""A form, its records and its settings, and the rules that its answers obey."""
