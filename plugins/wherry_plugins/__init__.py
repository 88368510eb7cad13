"""The plugins that ship with wherry. Each is found through an entry point, like any other."""
