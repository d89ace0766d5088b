"""Text overlap, retrieval, and their averages."""
