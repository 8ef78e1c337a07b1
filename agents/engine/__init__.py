"""llama-server: flags, supervision, replies and failure causes."""
