"""Running a round: preflight, each attempt, and the untimed checks. It needs no Ray."""
