# What the driver shares with tests/stand_in, which needs it even if `sanitize` is not built.
warpsmith_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
add_library(warpsmith_sanitize_model STATIC ${sources})
warpsmith_configure(warpsmith_sanitize_model)
warpsmith_optimize_lightly(warpsmith_sanitize_model)
target_include_directories(warpsmith_sanitize_model PUBLIC ${PROJECT_SOURCE_DIR}/tools)
target_link_libraries(warpsmith_sanitize_model PRIVATE warpsmith_headers warpsmith_runtime fmt::fmt)
