"""Reading chains from the files that people have."""
