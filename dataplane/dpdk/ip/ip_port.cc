#include "dataplane/dpdk/ip/ip_port.h"

namespace ikada::dpdk {

std::span<const Datagram> IpPort::receive() {
  received_.clear();
  receive_from_devices();
  receive_from_threads();
  return received_;
}

void IpPort::receive_from_devices() {
  for (const Udp& udp : stack_.receive()) {
    if (udp.to == line_.address()) {
      received_.push_back({udp.from, udp.payload});
    } else {
      line_.post(udp);
    }
  }
  for (const Sighting& sighting : stack_.sightings()) line_.post(sighting);
  relayed_ |= line_.flush();
}

void IpPort::receive_from_threads() {
  const Line::Mail& mail = line_.collect();
  if (mail.sightings.empty() && mail.datagrams.empty()) return;
  for (const Sighting& sighting : mail.sightings) stack_.learn(sighting);
  for (const Udp& udp : mail.datagrams) {
    if (udp.to == line_.address()) {
      stack_.confirm(udp);
      received_.push_back({udp.from, udp.payload});
    } else {
      stack_.send(udp.from.port, udp.to, udp.payload);
      relayed_ = true;
    }
  }
  stack_.flush();
}

void IpPort::send(Address to, Bytes payload) {
  if (to.ip == line_.address().ip) {
    line_.post(Udp{line_.address(), to, payload});
  } else {
    stack_.send(line_.address().port, to, payload);
  }
}

void IpPort::flush() {
  stack_.flush();
  line_.flush();
}

}  // namespace ikada::dpdk
