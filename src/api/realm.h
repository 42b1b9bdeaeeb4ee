#pragma once

#include <memory>
#include <span>

#include "api/versions.h"
#include "base/executor.h"

namespace keelson::node {
class Node;
}
namespace keelson::broker {
class Broker;
}

namespace keelson::api {

// What a connection logs in to: a controller, or a broker.
class Realm {
 public:
  // The argument must outlive it.
  static std::unique_ptr<Realm> of(const node::Node& node);
  static std::unique_ptr<Realm> of(const broker::Broker& broker);

  virtual ~Realm() = default;

  [[nodiscard]] virtual std::span<const Offer> apis() const = 0;
  [[nodiscard]] virtual const Clock& clock() const = 0;
  // Until this holds, the credentials may be ones that have since been replaced.
  [[nodiscard]] virtual bool has_current_credentials() const = 0;
  [[nodiscard]] virtual const metadata::ScramCredentials& scram_credentials() const = 0;
  [[nodiscard]] virtual const metadata::DelegationTokens& delegation_tokens() const = 0;
};

}  // namespace keelson::api
