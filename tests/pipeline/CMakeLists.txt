# What comes before and after a picture: inspecting, placing, variants, video, pipes and HTTP.
if(TARGET offstage-server)
  offstage_pytest(pipeline)
endif()
