#pragma once

// Private to security/: from a peer's certificate to one in the trust store.

#include "security/certificate.h"

namespace keelson::security {

// Whether the store holds this very certificate.
[[nodiscard]] bool is_pinned(X509_STORE& trusted, const X509* certificate);

// Whether a sound path leads from the first of `shown` to the store, by way of the others.
Verdict find_path(X509_STORE& trusted, Certificates shown, TlsVersion version);

}  // namespace keelson::security
