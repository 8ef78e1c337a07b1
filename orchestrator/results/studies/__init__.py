"""What an experiment shows beyond its verdicts: one file for each kind of study."""
