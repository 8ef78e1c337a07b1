"""From result files to measurements: one file for each tool, and one for each container."""
