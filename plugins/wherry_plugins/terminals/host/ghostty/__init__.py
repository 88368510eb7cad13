"""The `Screen` protocol on libghostty-vt, through the C API that pyghostty exposes."""
