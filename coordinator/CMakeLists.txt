tenon_library(tenon_coordinator PUBLIC tenon_core tenon_rpc absl::btree PRIVATE PkgConfig::sqlite)

# The status page is built into the program.
foreach(kind html css js)
  file(READ status/page.${kind} page_${kind})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS status/page.${kind})
endforeach()
configure_file(status/status_page_files.h.in generated/status_page_files.h @ONLY)
target_include_directories(tenon_coordinator SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
