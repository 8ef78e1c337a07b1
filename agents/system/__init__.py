"""What any program needs of its machine: errors, locks, hashing, downloads, files, secrets."""
