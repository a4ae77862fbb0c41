target_sources(warpsmith-tests PRIVATE
  ${CMAKE_CURRENT_LIST_DIR}/match_test.cpp
  ${CMAKE_CURRENT_LIST_DIR}/spec_sweep_test.cpp
  ${CMAKE_CURRENT_LIST_DIR}/sweep_examples.cpp
  ${CMAKE_CURRENT_LIST_DIR}/sweep_near_misses.cpp
  ${CMAKE_CURRENT_LIST_DIR}/sweep_referee.cpp)
target_link_libraries(warpsmith-tests PRIVATE warpsmith_amdgcn_checker)
