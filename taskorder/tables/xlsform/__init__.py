"""XLSForm, the format of ODK and KoboToolbox: its forms in and out, and its exported answers."""
