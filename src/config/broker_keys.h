#pragma once

#include <string_view>

#include "config/key_table.h"

namespace keelson::config {

// The broker keys that can change while it runs, by type. A default is given only for lists, which
// APPEND starts from; values are checked by the broker that forwards them.
const KeyTable& broker_keys();

// Also finds a key behind a `listener.name.NAME.` prefix.
const Key* find_broker_key(std::string_view name);

}  // namespace keelson::config
