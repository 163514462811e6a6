ikada_test(raft_test SOURCES election_test.cc group.cc membership_test.cc quorum_test.cc read_test.cc
                             replication_test.cc
           LIBRARIES ikada_raft)
