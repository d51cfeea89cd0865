find_package(GTest CONFIG REQUIRED)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cc)
add_library(tenon_test_support STATIC ${support_sources})
target_link_libraries(tenon_test_support PUBLIC tenon_core GTest::gmock GTest::gtest_main)
tenon_settings(tenon_test_support)

# Makes one program, and one CTest test, of the tests under `folder`.
function(tenon_test folder)
  string(REPLACE "/" "_" target ${folder}_test)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cc)
  if(folder STREQUAL "simulation")
    list(FILTER sources INCLUDE REGEX "_test\\.cc$")
  endif()
  if(NOT sources)
    return()
  endif()
  add_executable(${target} ${sources})
  target_link_libraries(${target} PRIVATE tenon_test_support ${ARGN})
  tenon_settings(${target})
  # Test code is compiled far more often than it is slow.
  target_compile_options(${target} PRIVATE -O0)
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_test(NAME ${folder} COMMAND ${target} --gtest_brief=1)
endfunction()

# The simulation's models stay optimised, since they run thousands of jobs.
file(GLOB simulation_sources CONFIGURE_DEPENDS simulation/*.cc)
list(FILTER simulation_sources EXCLUDE REGEX "_(test|main)\\.cc$")
add_library(tenon_simulation STATIC ${simulation_sources})
target_link_libraries(tenon_simulation PUBLIC tenon_coordinator)
tenon_settings(tenon_simulation)
add_executable(scheduler-scale simulation/scale_main.cc)
target_link_libraries(scheduler-scale PRIVATE tenon_simulation absl::str_format)
tenon_settings(scheduler-scale)

tenon_test(core PkgConfig::hwy)
tenon_test(rpc tenon_coordinator tenon_worker)
tenon_test(worker tenon_worker)
tenon_test(coordinator tenon_coordinator tenon_simulation PkgConfig::sqlite)
tenon_test(simulation tenon_simulation)
tenon_test(client tenon_client PkgConfig::sqlite)
set_source_files_properties(coordinator/journal_test.cc PROPERTIES
  COMPILE_DEFINITIONS TENON_TESTS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")

find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
file(GLOB case_files CONFIGURE_DEPENDS cases/*.toml)
add_test(NAME cases COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/cases/run.py
                            $<TARGET_FILE:tenon> ${case_files})

# Each of these runs the real program, in processes of its own.
file(GLOB scripts CONFIGURE_DEPENDS end_to_end/*_test.py)
foreach(script IN LISTS scripts)
  get_filename_component(name ${script} NAME_WE)
  add_test(NAME end_to_end/${name} COMMAND Python3::Interpreter -B ${script})
  set_tests_properties(end_to_end/${name} PROPERTIES ENVIRONMENT TENON=$<TARGET_FILE:tenon>)
endforeach()
