"""What only programs written for an earlier release still need. New code does not use it."""
