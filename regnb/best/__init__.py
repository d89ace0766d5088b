"""The system `best`, which reuses the names of the dialogue where the paper has a model write new ones."""
