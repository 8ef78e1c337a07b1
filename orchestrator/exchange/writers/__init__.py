"""From records, samples and imports to text: one file for each format."""
