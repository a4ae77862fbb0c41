# The build enforces the layers of src/. Neither src/ nor include/ is on a layer's include path.
# Each layer has a view instead: a folder in the build tree with links to its own headers. A layer
# sees its own view and those of the layers below it, so including any other header is an error.

set(WARPSMITH_VIEWS ${PROJECT_BINARY_DIR}/layers)
set(WARPSMITH_GENERATED ${PROJECT_BINARY_DIR}/generated)
file(REMOVE_RECURSE ${WARPSMITH_VIEWS})

# For code outside src/, which sees the public headers and no others.
add_library(warpsmith_headers INTERFACE)
target_include_directories(warpsmith_headers INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<BUILD_INTERFACE:${WARPSMITH_GENERATED}/include>)

function(warpsmith_link original link)
  cmake_path(GET link PARENT_PATH folder)
  file(MAKE_DIRECTORY ${folder})
  file(CREATE_LINK ${original} ${link} SYMBOLIC)
endfunction()

# Gives `target` the private and public headers of the named layers and of those below them.
function(warpsmith_use_layers target scope)
  foreach(layer IN LISTS ARGN)
    get_target_property(views warpsmith_${layer} INCLUDE_DIRECTORIES)
    target_include_directories(${target} PRIVATE ${views})
    target_link_libraries(${target} ${scope} warpsmith_${layer})
  endforeach()
  target_link_libraries(${target} PRIVATE fmt::fmt)
endfunction()

# warpsmith_layer(FOLDER [ABOVE layer...] [PUBLIC header-or-folder...] [GENERATED file...])
#
# Builds src/FOLDER as a static library: src/ptx/ir becomes warpsmith_ptx_ir. PUBLIC names the
# layer's part of include/warpsmith/.
function(warpsmith_layer folder)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "ABOVE;PUBLIC;GENERATED")
  string(REPLACE / _ name ${folder})
  set(view ${WARPSMITH_VIEWS}/${name})
  warpsmith_link(${PROJECT_SOURCE_DIR}/src/${folder} ${view}/${folder})
  foreach(header IN LISTS layer_PUBLIC)
    warpsmith_link(${PROJECT_SOURCE_DIR}/include/warpsmith/${header} ${view}/warpsmith/${header})
  endforeach()

  warpsmith_sources(sources ${PROJECT_SOURCE_DIR}/src/${folder})
  add_library(warpsmith_${name} STATIC ${sources} ${layer_GENERATED})
  warpsmith_configure(warpsmith_${name})
  target_include_directories(warpsmith_${name} PRIVATE ${view})
  if(layer_GENERATED)
    target_include_directories(warpsmith_${name} PRIVATE ${WARPSMITH_GENERATED}/include)
  endif()
  warpsmith_use_layers(warpsmith_${name} PUBLIC ${layer_ABOVE})
endfunction()
