# All that a client links of the renderer.
offstage_library(named_files
  SOURCES extensions.cpp formats.cpp json.cpp mentions.cpp named_files.cpp names.cpp text.cpp
  PUBLIC offstage_common nlohmann_json::nlohmann_json glm::glm
  PRIVATE deps::lz4 deps::utf8proc)

# What readers and a job's own meshes share. It parses nothing.
offstage_library(geometry SOURCES geometry.cpp point_clouds.cpp
  PUBLIC offstage_scene PRIVATE deps::meshoptimizer deps::nanoflann)

file(GLOB readers CONFIGURE_DEPENDS assimp/*.cpp building/*.cpp fbx/*.cpp gltf/*.cpp mesh_files/*.cpp xml/*.cpp)
offstage_library(import
  SOURCES
    archive.cpp context.cpp exif.cpp images.cpp import.cpp ktx2.cpp panorama.cpp stb.cpp
    tiff.cpp zip_file.cpp ${readers}
  PUBLIC offstage_named_files
  PRIVATE offstage_geometry basisu ufbx deps::assimp deps::draco deps::meshoptimizer deps::openexr
    deps::pugixml deps::spng deps::stb deps::tiff deps::turbojpeg deps::webp deps::zip)
