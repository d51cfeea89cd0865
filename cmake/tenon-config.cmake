# Defines tenon::client: ClusterClient and its messages, with the Abseil and protobuf that they were
# built with.
if(TARGET tenon::client)
  return()
endif()

get_filename_component(_tenon_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
# Inline code in the headers calls the first three. The C++ runtime may be newer than the compiler's.
file(GLOB _tenon_libraries
  "${_tenon_prefix}/lib/tenon/libprotobuf.so*"
  "${_tenon_prefix}/lib/tenon/libutf8_validity.so*"
  "${_tenon_prefix}/lib/tenon/libabsl_*"
  "${_tenon_prefix}/lib/tenon/libstdc++.so*")

add_library(tenon::client SHARED IMPORTED)
set_target_properties(tenon::client PROPERTIES
  IMPORTED_LOCATION "${_tenon_prefix}/lib/tenon/libtenon_client.so"
  INTERFACE_COMPILE_FEATURES cxx_std_20
  INTERFACE_INCLUDE_DIRECTORIES "${_tenon_prefix}/include/tenon"
  INTERFACE_LINK_LIBRARIES "${_tenon_libraries}")
unset(_tenon_libraries)
unset(_tenon_prefix)
