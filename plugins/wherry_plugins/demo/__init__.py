"""A tour on the scripted model, in a wherry of its own."""
