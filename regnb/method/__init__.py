"""The method of Willemsen & Skantze (2024): generate, describe, score and rerank."""
