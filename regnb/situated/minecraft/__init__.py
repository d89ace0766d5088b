"""The Minecraft Dialogue Corpus, with the referent links that it lacks derived from the Builder's actions."""
