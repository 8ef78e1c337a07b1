"""Pure functions: evidence in, decisions out."""
