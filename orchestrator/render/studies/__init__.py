"""The sections of an experiment's results, for every renderer alike."""
