#pragma once

#include "protocol/error_code.h"
#include "security/caller.h"
#include "security/rights.h"

namespace keelson::config {
struct AuthorizerConfig;
}
namespace keelson::metadata {
class AclIndex;
}

namespace keelson::security {

// What one caller may do, by the rules of Kafka's StandardAuthorizer. Without an authorizer that is
// everything. It refers to its arguments, and the cost of a question does not grow with the ACLs.
class Access {
 public:
  Access(const config::AuthorizerConfig& config, const metadata::AclIndex& acls,
         const Caller& caller)
      : config_(config), acls_(acls), caller_(caller) {}

  // Whether the caller may do anything, whatever the ACLs say.
  [[nodiscard]] bool is_unrestricted() const;

  [[nodiscard]] bool allows(AclOperation operation, Resource resource) const;
  // The same, but a denial is logged, and is the *_AUTHORIZATION_FAILED error for the resource.
  [[nodiscard]] ApiResult<> require(AclOperation operation, Resource resource) const;
  // A bit for the code of each operation that it may do, as responses list them.
  [[nodiscard]] std::int32_t authorized_operations(Resource resource) const;

 private:
  const config::AuthorizerConfig& config_;
  const metadata::AclIndex& acls_;
  const Caller& caller_;
};

}  // namespace keelson::security
