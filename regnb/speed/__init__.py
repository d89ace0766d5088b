"""The speed notebook's benchmark: our path beside plain transformers. Not part of the public interface."""
