offstage_test(materials SOURCES ../gpu/fixture.cpp lobes_test.cpp surface_test.cpp
  LIBRARIES offstage_draw offstage_test_support)
offstage_shaders(materials_test lobes.hlsl surface.hlsl)
