"""Starts Ray and reaches the agents."""
