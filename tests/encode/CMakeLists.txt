offstage_test(encode SOURCES encode_test.cpp
  LIBRARIES offstage_encode offstage_test_models deps::openexr deps::spng deps::turbojpeg deps::webp)
