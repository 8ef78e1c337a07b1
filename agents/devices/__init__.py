"""One reader per vendor behind one protocol."""
