# All that a client or the server links of the renderer.
offstage_library(named_files
  SOURCES extensions.cpp formats.cpp json.cpp named_files.cpp names.cpp
  PUBLIC offstage_common nlohmann_json::nlohmann_json
  PRIVATE deps::utf8proc glm::glm)

offstage_library(import
  SOURCES
    archive.cpp context.cpp geometry.cpp images.cpp import.cpp panorama.cpp stb.cpp
    gltf/accessor.cpp gltf/animations.cpp gltf/document.cpp gltf/draco.cpp gltf/gltf.cpp gltf/materials.cpp
    gltf/meshes.cpp gltf/nodes.cpp gltf/properties.cpp
    mesh_files/assimp.cpp mesh_files/mtl.cpp mesh_files/obj.cpp mesh_files/ply.cpp mesh_files/ply_file.cpp
    mesh_files/stl.cpp mesh_files/surfaces.cpp
  PUBLIC offstage_named_files glm::glm
  PRIVATE
    deps::assimp deps::draco deps::meshoptimizer deps::openexr deps::spng deps::stb deps::turbojpeg deps::webp deps::zip)
