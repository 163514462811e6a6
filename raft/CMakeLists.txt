add_library(ikada_raft candidate.cc follower.cc leader.cc leader_admin.cc messages.cc progress.cc
                       raft.cc)
target_link_libraries(ikada_raft PUBLIC ikada_base)
