"""Fetching models, reading their headers and judging drafters."""
