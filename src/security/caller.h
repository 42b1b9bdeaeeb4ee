#pragma once

#include <string>

namespace keelson::security {

// Who a caller has proved to be. The default is Kafka's name for one who has proved nothing.
struct Principal {
  std::string type = "User";
  std::string name = "ANONYMOUS";
  bool token_authenticated = false;  // It logged in with a delegation token.

  // As ACLs and super.users spell it.
  [[nodiscard]] std::string to_string() const { return type + ':' + name; }
};

// Whom a request is served for: the peer of a connection, or the client that an Envelope names.
struct Caller {
  Principal principal;
  std::string host;  // An IP address, as IpAddress::to_string() spells it.
  std::string client_id;
};

}  // namespace keelson::security
