# An installation needs nothing but glibc, and works wherever it is moved:
#
#   bin/tenon
#   lib/tenon/        the client library, and every library that it or the program loads
#   lib/cmake/tenon/  for find_package(tenon)
#   include/tenon/    the client's headers, and those of Abseil and protobuf that it was built with
#   share/            the manual, completions, .proto files, systemd units and licences
include(CMakePackageConfigHelpers)
find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

# Installs `target`, which then looks for libraries in `rpath` alone.
function(tenon_install_binary target folder rpath)
  # Unlike RUNPATH, RPATH also serves the libraries' own dependencies.
  target_link_options(${target} PRIVATE LINKER:--disable-new-dtags)
  set_target_properties(${target} PROPERTIES INSTALL_RPATH ${rpath})
  install(TARGETS ${target} DESTINATION ${folder})
  # CMake would leave in the toolchain's folder, which the compiler added.
  set(file "\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${folder}/$<TARGET_FILE_NAME:${target}>")
  install(CODE "file(RPATH_SET FILE \"${file}\" NEW_RPATH [[${rpath}]])")
endfunction()

# Runs tools/package/`script` with the prefix and the other arguments.
function(tenon_install_step script)
  list(JOIN ARGN "]] [[" arguments)
  install(CODE "execute_process(
    COMMAND [[${Python3_EXECUTABLE}]] -B [[${PROJECT_SOURCE_DIR}/tools/package/${script}]]
            \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}\" [[${arguments}]]
    COMMAND_ERROR_IS_FATAL ANY)")
endfunction()

tenon_install_binary(tenon bin $ORIGIN/../lib/tenon)
tenon_install_binary(tenon_client_library lib/tenon $ORIGIN)

install(FILES client/cluster_client.h client/job_observer.h DESTINATION include/tenon/client)
install(FILES rpc/address.h rpc/credentials.h DESTINATION include/tenon/rpc)
install(FILES ${PROJECT_BINARY_DIR}/proto/tenon/v1/job.pb.h
              ${PROJECT_BINARY_DIR}/proto/tenon/v1/status.pb.h
        DESTINATION include/tenon/tenon/v1)
# Neither Abseil nor protobuf keeps its ABI from one release to the next.
find_path(TENON_ABSL_HEADERS absl/base/config.h REQUIRED)
find_path(TENON_PROTOBUF_HEADERS google/protobuf/message.h REQUIRED)
install(DIRECTORY ${TENON_ABSL_HEADERS}/absl DESTINATION include/tenon MESSAGE_NEVER)
install(DIRECTORY ${TENON_PROTOBUF_HEADERS}/google/protobuf DESTINATION include/tenon/google
        MESSAGE_NEVER PATTERN compiler EXCLUDE)
install(FILES ${TENON_PROTOBUF_HEADERS}/utf8_validity.h ${TENON_PROTOBUF_HEADERS}/utf8_range.h
        DESTINATION include/tenon OPTIONAL)

write_basic_package_version_file(tenon-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/tenon-config.cmake ${PROJECT_BINARY_DIR}/tenon-config-version.cmake
        DESTINATION lib/cmake/tenon)

install(FILES proto/tenon/v1/coordinator_service.proto proto/tenon/v1/job.proto
              proto/tenon/v1/status.proto
        DESTINATION share/tenon/proto/tenon/v1)
install(DIRECTORY deploy/systemd DESTINATION share/tenon)
install(FILES LICENSE DESTINATION share/doc/tenon)

find_file(TENON_CLI11_HEADER CLI/CLI.hpp REQUIRED)
find_file(TENON_HTTPLIB_HEADER httplib.h REQUIRED)
tenon_install_step(bundle.py $<TARGET_FILE:tenon> $<TARGET_FILE:tenon_client_library>
                   --strip=${CMAKE_STRIP} --compiled-in=${TENON_CLI11_HEADER}
                   --compiled-in=${TENON_HTTPLIB_HEADER})
tenon_install_step(manual.py $<TARGET_FILE:tenon>)
tenon_install_step(completions.py $<TARGET_FILE:tenon>)
