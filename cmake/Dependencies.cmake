# Every outside library, found once.

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(fmt REQUIRED)
find_package(glm REQUIRED)
find_package(nlohmann_json REQUIRED)

if(OFFSTAGE_TESTS)
  find_package(GTest REQUIRED)
endif()
