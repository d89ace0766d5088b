"""What the study and the live game share: consent, links, pseudonyms, the store of sittings and the server."""
