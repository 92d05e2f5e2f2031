# The libraries that vcpkg.json asks for.

foreach(package IN ITEMS directx-headers draco fmt glfw3 glm libjpeg-turbo libzip meshoptimizer nlohmann_json
    OpenEXR spdlog SPNG TBB unofficial-isal utf8proc WebP)
  find_package(${package} CONFIG REQUIRED)
endforeach()
find_package(OpenSSL REQUIRED)
find_package(Stb REQUIRED)
find_package(TIFF REQUIRED)
find_package(ZLIB REQUIRED)

offstage_dependency(deps::crypto LINK OpenSSL::Crypto)
offstage_dependency(deps::d3d12 LINK Microsoft::DirectX-Headers d3dcompiler dxgi dxguid)
offstage_dependency(deps::draco LINK draco::draco)
offstage_dependency(deps::glfw LINK glfw)
offstage_dependency(deps::meshoptimizer LINK meshoptimizer::meshoptimizer)
offstage_dependency(deps::openexr LINK OpenEXR::OpenEXR OpenEXR::OpenEXRCore)
offstage_dependency(deps::spdlog LINK spdlog::spdlog)
offstage_dependency(deps::spng LINK $<TARGET_NAME_IF_EXISTS:spng::spng> $<TARGET_NAME_IF_EXISTS:spng::spng_static>)
offstage_dependency(deps::stb INCLUDE "${Stb_INCLUDE_DIR}")
offstage_dependency(deps::tbb LINK TBB::tbb)
offstage_dependency(deps::tiff LINK TIFF::TIFF)
offstage_dependency(deps::turbojpeg LINK
  $<TARGET_NAME_IF_EXISTS:libjpeg-turbo::turbojpeg> $<TARGET_NAME_IF_EXISTS:libjpeg-turbo::turbojpeg-static>)
offstage_dependency(deps::utf8proc LINK utf8proc::utf8proc)
offstage_dependency(deps::webp LINK WebP::webp WebP::webpdemux WebP::libwebpmux)
offstage_dependency(deps::zip LINK libzip::zip)
offstage_dependency(deps::zlib LINK ZLIB::ZLIB)

# vcpkg names ISA-L's header folder "isal", where ISA-L itself and Debian say "isa-l".
find_path(OFFSTAGE_ISAL_INCLUDE igzip_lib.h PATH_SUFFIXES isal REQUIRED)
file(COPY "${OFFSTAGE_ISAL_INCLUDE}/" DESTINATION "${PROJECT_BINARY_DIR}/include/isa-l")
offstage_dependency(deps::isal LINK unofficial::isal::isal INCLUDE "${PROJECT_BINARY_DIR}/include")

if(OFFSTAGE_SERVICE)
  find_package(CLI11 CONFIG REQUIRED)
  find_package(prometheus-cpp CONFIG REQUIRED)
  find_package(Protobuf CONFIG REQUIRED)
  find_package(gRPC CONFIG REQUIRED)
  offstage_dependency(deps::cli11 LINK CLI11::CLI11)
  offstage_dependency(deps::prometheus LINK prometheus-cpp::pull)
  offstage_dependency(deps::protobuf LINK protobuf::libprotobuf)
  offstage_dependency(deps::grpc LINK gRPC::grpc++ gRPC::grpc++_reflection deps::protobuf)
endif()

if(OFFSTAGE_TESTS)
  find_package(GTest CONFIG REQUIRED)
endif()
