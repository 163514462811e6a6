add_library(ikada_wal control.cc format.cc log.cc reader.cc recovery.cc segments.cc)
target_link_libraries(ikada_wal PUBLIC ikada_base Boost::headers)
