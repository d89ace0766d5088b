"""Systems choose, a judge scores, and a table compares."""
