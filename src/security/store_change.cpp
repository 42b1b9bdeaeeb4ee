#include "security/store_change.h"

#include <algorithm>
#include <memory>

#include "base/text.h"
#include "security/certificate.h"
#include "security/subject_name.h"
#include "security/tls_context.h"

namespace keelson::security {
namespace {

// Null if it has none.
Owned<X509> certificate_of(const TlsContext& context) {
  const std::unique_ptr<SSL, decltype(&SSL_free)> connection(context.for_server(), SSL_free);
  const X509* own = SSL_get_certificate(connection.get());
  return Owned<X509>(own != nullptr ? X509_dup(own) : nullptr);
}

bool has_every_name_of(const X509& next, const X509& old) {
  const auto wanted = extension_of<GENERAL_NAMES>(&old, NID_subject_alt_name);
  const auto present = extension_of<GENERAL_NAMES>(&next, NID_subject_alt_name);
  return std::ranges::all_of(items_of<GENERAL_NAME>(wanted.get()), [&](GENERAL_NAME* name) {
    return std::ranges::any_of(items_of<GENERAL_NAME>(present.get()), [&](GENERAL_NAME* each) {
      return GENERAL_NAME_cmp(name, each) == 0;
    });
  });
}

Result<> check_same_identity(const X509* old, const X509* next, const config::TlsConfig& terms) {
  if (old == nullptr) return {};
  if (next == nullptr) return fail("the listener would be left without a key");
  if (!terms.may_change_subject && subject_of(*next) != subject_of(*old)) {
    return fail(
        "its certificate is of {} and not of {}; keep the subject, or put "
        "ssl.allow.dn.changes=true in the node's file",
        quote(subject_of(*next)), quote(subject_of(*old)));
  }
  if (!terms.may_lose_names && !has_every_name_of(*next, *old)) {
    return fail(
        "its certificate lacks a name that the old one has; keep them all, or put "
        "ssl.allow.san.changes=true in the node's file");
  }
  return {};
}

}  // namespace

Result<> check_store_change(const config::TlsConfig& before, const config::TlsConfig& after,
                            const StoreChangeRules& rules) {
  config::Report report;
  const std::shared_ptr<TlsContext> next = TlsContext::open(after, report);
  if (!next) return fail("{}", report.faults.front());
  const std::shared_ptr<TlsContext> old = TlsContext::open(before, report);
  if (!old) return {};

  if (rules.keeps_identity) {
    const Result<> same =
        check_same_identity(certificate_of(*old).get(), certificate_of(*next).get(), after);
    if (!same) return fail("{}: {}", after.key_store.setting, same.error().message);
  }
  TRY(old->renew(after, rules.own_hosts));
  if (!rules.meets_old_stores) return {};

  config::TlsConfig as_server = after;
  as_server.trust_store = before.trust_store;
  config::TlsConfig as_client = before;
  as_client.trust_store = after.trust_store;
  for (const config::TlsConfig& meeting : {as_server, as_client}) {
    if (old->renew(meeting, rules.own_hosts)) continue;
    return fail(
        "{}: nodes with the old stores and with the new would turn each other away; trust both "
        "authorities on every node first, and then change the key stores",
        after.key_store.setting);
  }
  return {};
}

}  // namespace keelson::security
