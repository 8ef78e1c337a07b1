"""What has piled up in this host's cache and logs, and the names by which it is needed."""
