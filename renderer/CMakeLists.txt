# The renderer library. Each folder depends only on those above it.
