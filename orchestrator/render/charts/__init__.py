"""Charts: one file for each kind, drawn by matplotlib for pages and for files."""
