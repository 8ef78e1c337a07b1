"""Specs, the store, the scheduler and the command line."""
