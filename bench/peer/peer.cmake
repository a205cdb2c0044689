# The software renderer against the OpenGL example on llvmpipe, where that example is built.
if(TARGET opengl_renderer)
  add_executable(bench_peer peer/peer.c)
  softgi_configure(bench_peer)
  target_link_libraries(bench_peer PRIVATE softgi_commands opengl_renderer)
  set_target_properties(bench_peer PROPERTIES OUTPUT_NAME against_llvmpipe)
endif()
