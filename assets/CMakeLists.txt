# The bundled scene: courtyard.json as it stands, and its models from the generator.
softgi_sources(sources generator)
add_executable(softgi_make_courtyard ${sources})
softgi_configure(softgi_make_courtyard)
target_include_directories(softgi_make_courtyard SYSTEM PRIVATE ${SOFTGI_HEADER_DIRS})
target_link_libraries(softgi_make_courtyard PRIVATE
  ${SOFTGI_JANSSON_LIBRARY} ${SOFTGI_MESHOPT_LIBRARY} ${SOFTGI_STB_LIBRARY} m)

set(models courtyard doors stroller visitor ball)
list(TRANSFORM models REPLACE ".+" "${CMAKE_CURRENT_BINARY_DIR}/\\0.glb")
add_custom_command(OUTPUT ${models}
  COMMAND softgi_make_courtyard ${CMAKE_CURRENT_BINARY_DIR}
  DEPENDS softgi_make_courtyard
  COMMENT "Making the bundled scene")
add_custom_target(softgi_courtyard DEPENDS ${models})
configure_file(courtyard.json courtyard.json COPYONLY)

if(SOFTGI_INSTALL)
  install(FILES courtyard.json ${models} DESTINATION ${CMAKE_INSTALL_DATADIR}/softgi)
endif()
