"""Measurements of Paddock itself. Each runs as `python -m benchmarks.NAME`."""
