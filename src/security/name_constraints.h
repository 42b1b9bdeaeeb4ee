#pragma once

// Private to security/.

#include "security/certificate.h"

namespace keelson::security {

// Whether `authority` may stand above a certificate with these names (RFC 5280, 4.2.1.10).
// OpenSSL's own check reads other names out of the subject than Java's does.
Verdict check_name_constraints(const X509* certificate, const X509* authority);

}  // namespace keelson::security
