"""Tables and named queries: the only SQL."""
