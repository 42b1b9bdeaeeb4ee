#pragma once

// A controller marks its TLS hello, so that its peer can answer that before a crowd's. The mark is
// an extension from the range for private use, which other servers must ignore (RFC 8446, 9.3).
// Anybody can send it, so it earns a place in a queue and no right.

#include <string_view>

#include <openssl/types.h>

namespace keelson::security {

// Before the context's first connection.
void support_voter_mark(SSL_CTX& context);
// Before the client's handshake.
void set_voter_mark(SSL& connection);
// `hello` is the first bytes that a client has sent.
bool has_voter_mark(std::string_view hello);

}  // namespace keelson::security
