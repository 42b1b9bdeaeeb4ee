#include "security/client_security.h"

#include "security/sasl_client.h"
#include "security/tls_context.h"

namespace keelson::security {

ClientSecurity ClientSecurity::open(const config::ClientSecurityConfig& config,
                                    config::Report& report) {
  ClientSecurity security;
  if (config.tls) security.tls = TlsContext::open(*config.tls, report);
  if (config.login)
    security.credentials = std::make_shared<Credentials>(Credentials{*config.login});
  return security;
}

}  // namespace keelson::security
