"""Whether a reply answers its problem."""
