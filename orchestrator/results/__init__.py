"""What the store says, as typed values. Their JSON is public: add to it, only."""
