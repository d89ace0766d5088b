"""The partner's models and fitted weights. They hold no conversation."""
