#include "security/voter_mark.h"

#include "base/bytes.h"
#include "security/openssl.h"

namespace keelson::security {
namespace {

constexpr unsigned voter_mark_extension = 0xff4b;
constexpr std::string_view voter_mark = "keelson-voter";

// Where a connection notes that it is to be marked.
int voter_mark_slot() {
  static const int slot = SSL_get_ex_new_index(0, nullptr, nullptr, nullptr, nullptr);
  return slot;
}

int add_voter_mark(SSL* connection, unsigned /*type*/, unsigned /*message*/,
                   const unsigned char** bytes, std::size_t* size, X509* /*certificate*/,
                   std::size_t /*depth*/, int* /*alert*/, void* /*argument*/) {
  *bytes = bytes_of(voter_mark).data();
  *size = voter_mark.size();
  return SSL_get_ex_data(connection, voter_mark_slot()) != nullptr ? 1 : 0;
}

}  // namespace

void support_voter_mark(SSL_CTX& context) {
  SSL_CTX_add_custom_ext(&context, voter_mark_extension, SSL_EXT_CLIENT_HELLO, add_voter_mark,
                         nullptr, nullptr, nullptr, nullptr);
}

void set_voter_mark(SSL& connection) {
  SSL_set_ex_data(&connection, voter_mark_slot(), &connection);
}

bool has_voter_mark(std::string_view hello) { return hello.find(voter_mark) != hello.npos; }

}  // namespace keelson::security
