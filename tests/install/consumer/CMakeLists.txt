# Somebody else's project. It takes Ikada from IKADA_URL if that is set, and else as installed.
cmake_minimum_required(VERSION 3.25)
project(Consumer LANGUAGES C CXX)

if(IKADA_URL)
  include(FetchContent)
  FetchContent_Declare(Ikada GIT_REPOSITORY ${IKADA_URL} GIT_TAG main)
  FetchContent_MakeAvailable(Ikada)
else()
  find_package(Ikada 0.1 REQUIRED)
endif()

add_executable(counter counter.c)
target_link_libraries(counter PRIVATE Ikada::c)

add_executable(bank_transfer bank_transfer.cc)
target_link_libraries(bank_transfer PRIVATE Ikada::client)
