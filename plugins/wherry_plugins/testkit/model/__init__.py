"""A model server on loopback that answers from scripts, with one module per wire format."""
