"""Stored rows, turned into what `decide` takes."""
