"""What runs on a host: builds, models, devices, guards and trials."""
