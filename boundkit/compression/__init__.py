"""Sample compression schemes."""
