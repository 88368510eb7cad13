"""The engine process: it loads and supervises plugins, and serves their operations."""
