# All that a client links of the renderer.
offstage_library(named_files
  SOURCES formats.cpp json.cpp named_files.cpp names.cpp
  PUBLIC offstage_common nlohmann_json::nlohmann_json)

offstage_library(import
  SOURCES
    context.cpp geometry.cpp images.cpp import.cpp panorama.cpp stb.cpp
    gltf/accessor.cpp gltf/animations.cpp gltf/document.cpp gltf/draco.cpp gltf/gltf.cpp gltf/materials.cpp
    gltf/meshes.cpp gltf/nodes.cpp gltf/properties.cpp
  PUBLIC offstage_named_files glm::glm
  PRIVATE deps::draco deps::meshoptimizer deps::openexr deps::spng deps::stb deps::turbojpeg deps::webp)
