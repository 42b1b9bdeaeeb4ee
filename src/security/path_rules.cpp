#include "security/path_rules.h"

#include <algorithm>
#include <array>

#include "security/name_constraints.h"

namespace keelson::security {
namespace {

constexpr int modulus_bits_min = 1024;
constexpr std::array curves{NID_X9_62_prime256v1, NID_secp384r1, NID_secp521r1};
constexpr std::array digests{NID_sha1, NID_sha256, NID_sha384, NID_sha512};
constexpr std::array known_extensions{
    NID_basic_constraints, NID_certificate_policies, NID_ext_key_usage,      NID_inhibit_any_policy,
    NID_key_usage,         NID_name_constraints,     NID_policy_constraints, NID_policy_mappings,
    NID_subject_alt_name};

bool is_among(int nid, std::span<const int> nids) { return std::ranges::count(nids, nid) > 0; }

bool has_usable_key(const X509* certificate) {
  const EVP_PKEY* key = X509_get0_pubkey(certificate);
  if (key == nullptr) return false;
  switch (EVP_PKEY_get_base_id(key)) {
    case EVP_PKEY_RSA:
    case EVP_PKEY_RSA_PSS:
    case EVP_PKEY_DSA:
      return EVP_PKEY_get_bits(key) >= modulus_bits_min;
    case EVP_PKEY_EC: {
      std::array<char, 64> curve{};
      EVP_PKEY_get_group_name(key, curve.data(), curve.size(), nullptr);
      return is_among(OBJ_sn2nid(curve.data()), curves);
    }
    case EVP_PKEY_ED25519:
    case EVP_PKEY_ED448:
      return true;
    default:
      return false;
  }
}

bool has_usable_signature(X509* certificate, TlsVersion version) {
  int digest = NID_undef;
  int scheme = NID_undef;
  if (X509_get_signature_info(certificate, &digest, &scheme, nullptr, nullptr) != 1) return false;
  if (digest == NID_sha224) return version == TlsVersion::v1_2 || scheme == NID_rsassaPss;
  return is_among(digest, digests) || scheme == NID_ED25519 || scheme == NID_ED448;
}

bool is_understood(X509_EXTENSION* extension) {
  return X509_EXTENSION_get_critical(extension) == 0 ||
         is_among(OBJ_obj2nid(X509_EXTENSION_get_object(extension)), known_extensions);
}

Verdict check_alone(X509* certificate, TlsVersion version) {
  TRY(check_dates(certificate));
  TRY(require((X509_get_extension_flags(certificate) & EXFLAG_INVALID) == 0,
              X509_V_ERR_INVALID_EXTENSION, certificate));
  TRY(require(std::ranges::all_of(items_of<X509_EXTENSION>(X509_get0_extensions(certificate)),
                                  is_understood),
              X509_V_ERR_UNHANDLED_CRITICAL_EXTENSION, certificate));
  TRY(require(has_usable_key(certificate), X509_V_ERR_EE_KEY_TOO_SMALL, certificate));
  return require(has_usable_signature(certificate, version), X509_V_ERR_CA_MD_TOO_WEAK,
                 certificate);
}

Verdict check_is_authority(X509* certificate) {
  TRY(require((X509_get_extension_flags(certificate) & EXFLAG_CA) != 0, X509_V_ERR_INVALID_CA,
              certificate));
  return require((X509_get_key_usage(certificate) & KU_KEY_CERT_SIGN) != 0,
                 X509_V_ERR_KEYUSAGE_NO_CERTSIGN, certificate);
}

// A self-issued certificate only changes its authority's key, so it counts towards no limit.
Verdict check_limits(X509* authority, Certificates below) {
  TRY(check_name_constraints(below.front(), authority));
  long length = 0;
  for (const X509* intermediate : below.subspan(1)) {
    if (is_self_issued(intermediate)) continue;
    TRY(check_name_constraints(intermediate, authority));
    ++length;
  }
  const long length_max = X509_get_pathlen(authority);
  return require(length_max < 0 || length <= length_max, X509_V_ERR_PATH_LENGTH_EXCEEDED,
                 authority);
}

bool has_critical_qualifier(const X509* certificate, const CERTIFICATEPOLICIES* policies) {
  const int place = X509_get_ext_by_NID(certificate, NID_certificate_policies, -1);
  return X509_EXTENSION_get_critical(X509_get_ext(certificate, place)) != 0 &&
         std::ranges::any_of(items_of<POLICYINFO>(policies), [](const POLICYINFO* policy) {
           return policy->qualifiers != nullptr && OBJ_obj2nid(policy->policyid) != NID_any_policy;
         });
}

Verdict check_policies(Certificates path, X509* anchor) {
  // Java reads policies down to the first certificate without any, and refuses such qualifiers.
  for (auto each = path.rbegin(); each != path.rend(); ++each) {
    const auto policies = extension_of<CERTIFICATEPOLICIES>(*each, NID_certificate_policies);
    if (!policies) break;
    TRY(require(!has_critical_qualifier(*each, policies.get()), X509_V_ERR_INVALID_POLICY_EXTENSION,
                *each));
  }

  const Owned<STACK_OF(X509)> whole(sk_X509_new_null());
  for (X509* each : path) X509_add_cert(whole.get(), each, X509_ADD_FLAG_UP_REF);
  X509_add_cert(whole.get(), anchor, X509_ADD_FLAG_UP_REF);
  const Owned<STACK_OF(ASN1_OBJECT)> acceptable(sk_ASN1_OBJECT_new_null());
  sk_ASN1_OBJECT_push(acceptable.get(), OBJ_nid2obj(NID_any_policy));
  X509_POLICY_TREE* tree = nullptr;
  int is_explicit = 0;
  const int outcome = X509_policy_check(&tree, &is_explicit, whole.get(), acceptable.get(), 0);
  X509_policy_tree_free(tree);
  return require(outcome == X509_PCY_TREE_VALID, X509_V_ERR_NO_EXPLICIT_POLICY, path.front());
}

}  // namespace

Verdict check_path(Certificates path, X509* anchor, TlsVersion version) {
  TRY(require(has_usable_key(anchor), X509_V_ERR_CA_KEY_TOO_SMALL, anchor));
  // Earlier versions have no way to say so.
  if (is_of_version_3(anchor)) TRY(check_is_authority(anchor));
  for (X509* each : path) TRY(check_alone(each, version));
  for (std::size_t height = 1; height < path.size(); ++height) {
    X509* authority = path[height];
    const bool renews_anchor = height + 1 == path.size() && is_self_issued(authority);
    if (is_of_version_3(authority) || !renews_anchor) TRY(check_is_authority(authority));
    TRY(check_limits(authority, path.first(height)));
  }
  return check_policies(path, anchor);
}

}  // namespace keelson::security
