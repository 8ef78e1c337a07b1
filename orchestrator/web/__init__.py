"""The read-only site: its pages, served live or written as files."""
