#include "api/realm.h"

#include "api/apis.h"
#include "api/broker/dispatch.h"
#include "broker/broker.h"
#include "node/node.h"

namespace keelson::api {
namespace {

class ControllerRealm final : public Realm {
 public:
  explicit ControllerRealm(const node::Node& node) : node_(node) {}

  std::span<const Offer> apis() const override { return offers(); }
  const Clock& clock() const override { return node_.clock(); }
  bool has_current_credentials() const override { return node_.has_current_credentials(); }
  const metadata::ScramCredentials& scram_credentials() const override {
    return node_.scram_credentials();
  }
  // A stale image may hold tokens that have been revoked.
  const metadata::DelegationTokens& delegation_tokens() const override {
    return node_.has_caught_up() ? node_.image().delegation_tokens : none_;
  }

 private:
  const node::Node& node_;
  metadata::DelegationTokens none_;
};

// A broker takes no connection before it has caught up.
class BrokerRealm final : public Realm {
 public:
  explicit BrokerRealm(const broker::Context& context) : context_(context) {}

  std::span<const Offer> apis() const override { return broker_offers(); }
  const Clock& clock() const override { return context_.environment.loop; }
  bool has_current_credentials() const override { return true; }
  const metadata::ScramCredentials& scram_credentials() const override {
    return context_.image().scram_credentials;
  }
  const metadata::DelegationTokens& delegation_tokens() const override {
    return context_.image().delegation_tokens;
  }

 private:
  const broker::Context& context_;
};

}  // namespace

std::unique_ptr<Realm> Realm::of(const node::Node& node) {
  return std::make_unique<ControllerRealm>(node);
}

std::unique_ptr<Realm> Realm::of(const broker::Broker& broker) {
  return std::make_unique<BrokerRealm>(broker.context());
}

}  // namespace keelson::api
