#include "security/path_search.h"

#include <algorithm>
#include <functional>
#include <vector>

#include "security/path_rules.h"

namespace keelson::security {
namespace {

constexpr std::ptrdiff_t searched_intermediates_max = 5;

// The certificates of one subject in the trust store.
class Anchors {
 public:
  Anchors(X509_STORE& trusted, const X509_NAME* subject) {
    const Owned<X509_STORE_CTX> lookup(X509_STORE_CTX_new());
    if (lookup && X509_STORE_CTX_init(lookup.get(), &trusted, nullptr, nullptr) == 1)
      owner_.reset(X509_STORE_CTX_get1_certs(lookup.get(), subject));
    anchors_ = items_of<X509>(owner_.get());
  }

  void keep_signers_of(X509* certificate) {
    std::erase_if(anchors_, [&](const X509* each) { return !was_issued_by(certificate, each); });
  }

  [[nodiscard]] auto begin() const { return anchors_.begin(); }
  [[nodiscard]] auto end() const { return anchors_.end(); }
  [[nodiscard]] bool empty() const { return anchors_.empty(); }

 private:
  Owned<STACK_OF(X509)> owner_;
  std::vector<X509*> anchors_;
};

// The chain up to the store, if it was sent in order. Java then tries no other path.
std::optional<Certificates> ordered_path(X509_STORE& trusted, Certificates shown) {
  for (std::size_t i = 1; i < shown.size(); ++i) {
    if (!names_as_issuer(shown[i - 1], shown[i])) return std::nullopt;
    for (const X509* anchor : Anchors(trusted, X509_get_subject_name(shown[i]))) {
      if (have_one_subject_and_key(anchor, shown[i])) return shown.first(i);
    }
  }
  if (Anchors(trusted, X509_get_issuer_name(shown.back())).empty()) return std::nullopt;
  return shown;
}

// What Java asks of the anchor of a chain in order.
Verdict check_key_ids(Certificates path, X509* anchor) {
  const ASN1_OCTET_STRING* wanted_id = X509_get0_authority_key_id(path.back());
  const ASN1_OCTET_STRING* id = X509_get0_subject_key_id(anchor);
  TRY(require(wanted_id == nullptr || id == nullptr || ASN1_OCTET_STRING_cmp(wanted_id, id) == 0,
              X509_V_ERR_AKID_SKID_MISMATCH, path.back()));
  const ASN1_INTEGER* serial = X509_get0_authority_serial(path.back());
  return require(serial == nullptr || !is_of_version_3(anchor) ||
                     ASN1_INTEGER_cmp(serial, X509_get0_serialNumber(anchor)) == 0,
                 X509_V_ERR_AKID_ISSUER_SERIAL_MISMATCH, path.back());
}

// What it asks instead when it has to search.
Verdict check_anchor_dates(Certificates path, X509* anchor) {
  if (path.size() > 1) TRY(check_dates(anchor));
  if (is_of_version_3(anchor)) return {};
  const X509* issued = path.back();
  TRY(require(ASN1_TIME_compare(X509_get0_notBefore(anchor), X509_get0_notBefore(issued)) <= 0,
              X509_V_ERR_CERT_NOT_YET_VALID, anchor));
  return require(ASN1_TIME_compare(X509_get0_notAfter(anchor), X509_get0_notAfter(issued)) >= 0,
                 X509_V_ERR_CERT_HAS_EXPIRED, anchor);
}

// Those of `shown` whose signatures lead to the store. It works downwards, so that a stranger
// cannot have us compute with costly keys of its own making.
std::vector<X509*> rooted_among(X509_STORE& trusted, Certificates shown) {
  std::vector<X509*> rooted;
  const auto add_if_issued_by = [&](X509* each, const X509* issuer) {
    const auto is_it = [&](const X509* known) { return X509_cmp(known, each) == 0; };
    if (std::ranges::none_of(rooted, is_it) && was_issued_by(each, issuer)) rooted.push_back(each);
  };
  for (X509* each : shown) {
    for (const X509* anchor : Anchors(trusted, X509_get_issuer_name(each)))
      add_if_issued_by(each, anchor);
  }
  for (std::size_t i = 0; i < rooted.size(); ++i) {
    for (X509* each : shown) add_if_issued_by(each, rooted[i]);
  }
  return rooted;
}

class PathSearch {
 public:
  PathSearch(X509_STORE& trusted, Certificates shown, TlsVersion version)
      : trusted_(trusted), shown_(shown), version_(version) {}

  Verdict run() {
    const std::optional<Certificates> ordered = ordered_path(trusted_, shown_);
    if (ordered ? follow(*ordered) : extend({shown_.front()}, rooted_among(trusted_, shown_)))
      return {};
    if (objection_) return tl::unexpected(*objection_);
    return require(false, X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY, shown_.front());
  }

 private:
  bool follow(Certificates path) {
    return std::ranges::any_of(issuers_in_store(path.back()), [&](X509* anchor) {
      for (std::size_t i = path.size() - 1; i > 0; --i) {
        if (!was_issued_by(path[i - 1], path[i])) return false;
      }
      return holds(path, anchor, check_key_ids);
    });
  }

  // Authorities of one name are told apart by their signatures, since key ids are optional.
  bool extend(const std::vector<X509*>& path, Certificates candidates) {
    const auto ends_it = [&](X509* anchor) { return holds(path, anchor, check_anchor_dates); };
    if (std::ranges::any_of(issuers_in_store(path.back()), ends_it)) return true;
    if (std::count_if(path.begin() + 1, path.end(), std::not_fn(is_self_issued)) >=
        searched_intermediates_max) {
      return false;
    }
    return std::ranges::any_of(candidates, [&](X509* next) {
      const auto repeats = [&](const X509* used) { return have_one_subject_and_key(used, next); };
      if (!is_of_version_3(next) || (is_self_issued(next) && is_self_issued(path.back())) ||
          std::ranges::any_of(path, repeats) || !was_issued_by(path.back(), next)) {
        return false;
      }
      std::vector<X509*> longer = path;
      longer.push_back(next);
      return extend(longer, candidates);
    });
  }

  [[nodiscard]] Anchors issuers_in_store(X509* certificate) const {
    Anchors anchors(trusted_, X509_get_issuer_name(certificate));
    anchors.keep_signers_of(certificate);
    return anchors;
  }

  bool holds(Certificates path, X509* anchor, Verdict (*check_anchor)(Certificates, X509*)) {
    const Verdict verdict =
        check_anchor(path, anchor).and_then([&] { return check_path(path, anchor, version_); });
    if (!verdict && !objection_) objection_ = verdict.error();
    return verdict.has_value();
  }

  X509_STORE& trusted_;
  Certificates shown_;
  TlsVersion version_;
  std::optional<Objection> objection_;  // To the first path that reached the store.
};

}  // namespace

bool is_pinned(X509_STORE& trusted, const X509* certificate) {
  return std::ranges::any_of(
      Anchors(trusted, X509_get_subject_name(certificate)),
      [&](const X509* anchor) { return X509_cmp(anchor, certificate) == 0; });
}

Verdict find_path(X509_STORE& trusted, Certificates shown, TlsVersion version) {
  return PathSearch(trusted, shown, version).run();
}

}  // namespace keelson::security
