# The renderer library. Each folder depends only on those above it.
add_subdirectory(scene)
add_subdirectory(encode)
add_subdirectory(import)
add_subdirectory(plan)
add_subdirectory(check)
add_subdirectory(gpu)
