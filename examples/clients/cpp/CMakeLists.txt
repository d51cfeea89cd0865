cmake_minimum_required(VERSION 3.22)
project(submit LANGUAGES CXX)

find_package(tenon 0.1 REQUIRED)

add_executable(submit submit.cc)
target_link_libraries(submit PRIVATE tenon::client)
