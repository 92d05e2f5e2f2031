# One folder, and one program, for each part of the product.
add_subdirectory(support)
add_subdirectory(scene)
add_subdirectory(encode)
add_subdirectory(bench)
add_subdirectory(import)
add_subdirectory(plan)
add_subdirectory(gpu)
add_subdirectory(corpus)
