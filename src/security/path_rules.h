#pragma once

// Private to security/.

#include "security/certificate.h"

namespace keelson::security {

// Whether the certificates of `path` may be what they are, below `anchor`: RFC 5280, 6.1, with
// Java's default limits on algorithms. Each is known to have been issued by the next.
//
// An anchor stands for a name and a key, so its dates and constraints count for nothing.
Verdict check_path(Certificates path, X509* anchor, TlsVersion version);

}  // namespace keelson::security
