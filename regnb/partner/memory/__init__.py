"""What the partner remembers: the events of a conversation, the state that follows from them, and earlier games."""
