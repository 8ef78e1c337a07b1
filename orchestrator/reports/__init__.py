"""What the store holds, for people and for programs."""
