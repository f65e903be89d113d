"""What mcgraph reads out of words, with no model."""
