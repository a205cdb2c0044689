# Each FOLDER/test_NAME.c is a cmocka program, the test FOLDER.NAME. The folder's other files and
# support/ are linked to it. It runs in an empty folder of its own.
find_library(SOFTGI_CMOCKA_LIBRARY cmocka REQUIRED)

function(softgi_configure_test target)
  softgi_configure_inner(${target})
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_compile_definitions(${target} PRIVATE
    SOURCE_DIR="${PROJECT_SOURCE_DIR}" SOFTGI_PROGRAM="$<TARGET_FILE:softgi>")
  target_link_libraries(${target} PRIVATE softgi_commands ${SOFTGI_CMOCKA_LIBRARY})
endfunction()

softgi_sources(support support)
add_library(test_support STATIC ${support})
softgi_configure_test(test_support)

file(GLOB tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.c)
foreach(source ${tests})
  string(REGEX REPLACE "(.*)/test_(.*)\\.c" "\\1" folder ${source})
  string(REGEX REPLACE "(.*)/test_(.*)\\.c" "\\2" name ${source})
  softgi_sources(helpers ${folder})
  list(FILTER helpers EXCLUDE REGEX "/test_[^/]*\\.c$")
  if(helpers AND NOT TARGET helpers_${folder})
    add_library(helpers_${folder} STATIC ${helpers})
    softgi_configure_test(helpers_${folder})
    target_link_libraries(helpers_${folder} PRIVATE test_support)
  endif()

  set(target test_${folder}_${name})
  add_executable(${target} ${source})
  target_link_libraries(${target} PRIVATE $<TARGET_NAME_IF_EXISTS:helpers_${folder}> test_support)
  softgi_configure_test(${target})
  set(scratch ${CMAKE_CURRENT_BINARY_DIR}/scratch/${folder}.${name})
  file(MAKE_DIRECTORY ${scratch})
  add_test(NAME ${folder}.${name} COMMAND ${target} WORKING_DIRECTORY ${scratch})
endforeach()
