#pragma once

// Private to security/: for which hosts a certificate is, by the rules of Java 17.

#include <string_view>

#include <openssl/types.h>

namespace keelson::security {

// Labels of letters, digits and inner hyphens. No certificate is for a name of another form.
[[nodiscard]] bool is_host_name(std::string_view text);

// For these two, `host` is an IP address, or a name with or without its final dot.
[[nodiscard]] bool can_be_certified(std::string_view host);
[[nodiscard]] bool is_for_host(const X509* certificate, std::string_view host);

}  // namespace keelson::security
