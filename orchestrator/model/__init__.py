"""The values that every layer shares: plans, lanes, metrics, figures and kinds of reason."""
