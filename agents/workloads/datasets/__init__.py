"""Question sets and prompt files, read into problems."""
