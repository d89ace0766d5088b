"""From a message to events, and from each event to a change in the memory."""
