"""A long, mixed load on one server: tools/soak."""
