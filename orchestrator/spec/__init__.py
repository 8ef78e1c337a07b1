"""Reading a spec and expanding it into a plan."""
