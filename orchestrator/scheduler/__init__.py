"""Reads the store, asks decide what to do, and hands the work to agents."""
