# A user's project. FROM is a checkout for add_subdirectory, GIT a URL for FetchContent; with
# neither it finds an installed softgi.
cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES C CXX)

if(FROM)
  add_subdirectory(${FROM} softgi)
elseif(GIT)
  include(FetchContent)
  FetchContent_Declare(softgi GIT_REPOSITORY ${GIT} GIT_TAG main)
  FetchContent_MakeAvailable(softgi)
else()
  find_package(softgi 1.0 REQUIRED)
endif()

foreach(property INTERFACE_COMPILE_OPTIONS INTERFACE_COMPILE_DEFINITIONS INTERFACE_LINK_OPTIONS)
  get_target_property(forced softgi::runtime ${property})
  if(forced)
    message(FATAL_ERROR "softgi forces ${forced} on its user")
  endif()
endforeach()

add_executable(consumer consumer.cpp)
target_compile_options(consumer PRIVATE -Wall -Wextra -Wpedantic -Wpadded -Werror)
target_link_libraries(consumer PRIVATE softgi::runtime)
