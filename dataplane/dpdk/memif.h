#pragma once

#include <string>

// What sets DPDK's memif devices apart: each is one end of a link in shared memory between two
// processes, which the client end sets up by calling the server end on a Unix socket.
namespace ikada::dpdk {

bool is_memif(const std::string& device);
bool is_memif_client(const std::string& device);

// Whether this process has a connection to the client device's server.
bool is_calling_memif_server(const std::string& device);

// A server that was killed leaves its socket file behind, and the driver would not listen there.
void remove_dead_memif_socket(const std::string& device);

// The driver logs an error for every call that finds no server, which here is routine.
void silence_memif();

}  // namespace ikada::dpdk
