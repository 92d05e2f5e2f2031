# Offstage as a simulator's camera and a maker of datasets, held to OpenCV, MuJoCo and pycocotools.
if(TARGET offstage-server)
  offstage_pytest(robots)
endif()
