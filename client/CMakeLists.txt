add_library(ikada_client admin.cc client.cc connection.cc coordinator.cc core.cc cursor.cc draft.cc
                         errands.cc pager.cc pages.cc pipeline.cc read_lane.cc results.cc router.cc
                         scanner.cc settings_file.cc shards.cc socket.cc split_txn.cc toml_table.cc
                         transaction.cc txn.cc write_lane.cc)
add_library(Ikada::client ALIAS ikada_client)
target_include_directories(ikada_client PUBLIC include)
target_compile_features(ikada_client PUBLIC cxx_std_20)
target_link_libraries(ikada_client PUBLIC ikada_protocol)

# In a group, GCC takes each file for a header, whose types should not have private ones as parts.
target_compile_options(ikada_client PRIVATE -Wno-subobject-linkage)

# toml++ is compiled in from its headers, so that programs need no library of it at run time.
find_path(TOMLPLUSPLUS_INCLUDE_DIR toml++/toml.h REQUIRED)
target_include_directories(ikada_client SYSTEM PRIVATE ${TOMLPLUSPLUS_INCLUDE_DIR})

add_subdirectory(c)
