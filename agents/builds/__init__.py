"""Sources, one recipe per backend, and the build cache."""
