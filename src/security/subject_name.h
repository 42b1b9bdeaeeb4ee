#pragma once

#include <string>

#include <openssl/types.h>

namespace keelson::security {

// Whose the certificate is, spelled as Java's X500Principal spells it, since ACLs hold that text.
std::string subject_of(const X509& certificate);

}  // namespace keelson::security
