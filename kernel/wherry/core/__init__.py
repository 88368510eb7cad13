"""What the kernel owns: the bus, the key, policy, settings, storage and the plugin contract."""
