offstage_library(scene
  SOURCES animation.cpp choices.cpp deform.cpp environment.cpp environment_cache.cpp extent.cpp framing.cpp
    light_tree.cpp mipmaps.cpp model_pose.cpp overrides.cpp panorama.cpp pose.cpp posture.cpp shapes.cpp sky_parts.cpp
    studio.cpp suns.cpp
  PUBLIC offstage_common glm::glm
  PRIVATE deps::isal)
