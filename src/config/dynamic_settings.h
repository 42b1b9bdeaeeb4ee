#pragma once

// A node's settings that are kept in the metadata log (KIP-226).

#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>

#include "base/error.h"
#include "config/properties.h"
#include "protocol/common.h"

namespace keelson::config {

struct DynamicSettings {
  using Values = std::map<std::string, std::string, std::less<>>;

  Values own;
  Values cluster;

  bool operator==(const DynamicSettings&) const = default;
};

enum class Reach { one_node, cluster };

// Fails if no node would take the setting, whether it is Kafka or Keelson.
Result<> check_dynamic_setting(std::string_view name, std::string_view value, Reach reach);
// Fails for one that protects something or changes results, and on which only Kafka's broker acts.
Result<> check_is_honoured(std::string_view name, std::string_view value);
// Fails for one that is meant for a listener, if none of these can use it.
Result<> check_suits_listeners(std::string_view name, std::span<const SecuredListener> listeners);

// Whether it is about the key store or the trust store of that listener.
bool is_store_setting(std::string_view name, std::string_view listener);

// The file, under the dynamic limits on connections and the dynamic stores. Those that Kafka would
// refuse are left out. Its variables are filled in afresh, which may block.
Properties overlay(Properties file, const DynamicSettings& dynamic);

}  // namespace keelson::config
