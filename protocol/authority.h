#pragma once

#include "base/io/port.h"
#include "protocol/messages.h"

namespace ikada::protocol {

// The one place that decides what each kind of key may send to a node.
[[nodiscard]] bool may_send(Authority sender, const Message& message);

}  // namespace ikada::protocol
