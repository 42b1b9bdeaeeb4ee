#pragma once

// Private to security/: the three formats in which Kafka takes keys and certificates.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "security/openssl.h"

namespace keelson::security {

struct KeyStore {
  struct Certificate {
    Owned<X509> x509;
    bool is_trusted;  // If this is a trust store. Java leaves out the chain above a key's own.
  };

  Owned<EVP_PKEY> key;  // The first, if one was wanted.
  std::vector<Certificate> certificates;

  [[nodiscard]] Result<> add(Owned<X509> x509, bool is_trusted);
};

struct StorePasswords {
  std::optional<std::string> of_store;
  std::optional<std::string> of_key;
  bool wants_key = false;

  [[nodiscard]] std::string for_key() const { return of_key.value_or(of_store.value_or("")); }
};

// JKS, PKCS12 or PEM, by its first bytes.
Result<KeyStore> parse_key_store(std::string_view contents, const StorePasswords& passwords);

// jks.cpp
Result<KeyStore> parse_jks(ByteView contents, const StorePasswords& passwords);

tl::unexpected<Error> wrong_store_password();
tl::unexpected<Error> wrong_key_password();

}  // namespace keelson::security
