# The viewer's fonts, and where it finds the bundled scene: relative to the program, so that a build
# tree or an installation can be moved.
find_path(SOFTGI_FONT_DIR DejaVuSans-Bold.ttf REQUIRED
  PATHS /usr/share/fonts /usr/local/share/fonts
  PATH_SUFFIXES truetype/dejavu dejavu dejavu-sans-fonts TTF
  DOC "The folder of DejaVuSans.ttf and DejaVuSans-Bold.ttf (Debian: fonts-dejavu-core)")

find_library(SOFTGI_TTF_LIBRARY SDL2_ttf REQUIRED DOC "Debian: libsdl2-ttf-dev")

file(RELATIVE_PATH installed_assets
  ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/softgi)
set_source_files_properties(viewer/bundled.c PROPERTIES COMPILE_DEFINITIONS
  "VIEWER_BUILT_ASSETS=\"assets\";VIEWER_INSTALLED_ASSETS=\"${installed_assets}\"")
set_source_files_properties(viewer/font.c PROPERTIES COMPILE_DEFINITIONS
  "VIEWER_FONT_DIR=\"${SOFTGI_FONT_DIR}\"")
target_link_libraries(softgi_commands PUBLIC Threads::Threads ${SOFTGI_TTF_LIBRARY})

add_subdirectory(${PROJECT_SOURCE_DIR}/assets ${PROJECT_BINARY_DIR}/assets)
add_dependencies(softgi softgi_courtyard)
