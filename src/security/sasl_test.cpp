// Kafka's clients and servers meet ours in tests/cluster. These are the cases that they never send.

#include <gtest/gtest.h>

#include "security/sasl_client.h"
#include "security/sasl_server.h"

namespace keelson::security {
namespace {

using namespace std::string_view_literals;

class SaslTest : public testing::Test {
 protected:
  SaslTest() {
    SaltedPassword salted{Bytes(8, 1), 4096};
    salted.hash = pbkdf2(Digest::sha256, "right", salted.salt, salted.iterations);
    scram.edit({"a,b=c", 1}) = make_scram_credential("a,b=c", scram_mechanisms[0], salted);
    tokens.edit("id") = {.owner = "User:ann", .max_timestamp = 900, .expiration_timestamp = 500};
  }

  using Tamper = std::function<void(int turn, std::string& message)>;

  // Turns count the messages in both directions, from 0.
  Result<SaslServer::Login> log_in(const config::LoginConfig& as, const Tamper& tamper = nullptr) {
    SaslClient client(std::make_shared<Credentials>(Credentials{as}));
    SaslServer server(as.mechanism);
    std::string message = client.first_message();
    for (int turn = 0;; turn += 2) {
      if (tamper) tamper(turn, message);
      SaslServer::Answer answer = TRY(server.answer(message, accounts));
      if (tamper) tamper(turn + 1, answer.message);
      const auto next = TRY(client.answer(answer.message));
      if (!next) return answer.login.value();
      message = *next;
    }
  }

  config::Options plain{{"ann", "right"}, {"blank", ""}};
  metadata::ScramCredentials scram;
  metadata::DelegationTokens tokens;
  TokenCredentials token_credentials{"secret"};
  Accounts accounts{plain, scram, tokens, token_credentials, Timestamp(100ms)};
  const config::LoginConfig user{"SCRAM-SHA-256", "a,b=c", "right"};
};

TEST_F(SaslTest, PlainTakesOnlyAUsersOwnPassword) {
  const auto accepts = [&](std::string_view message) {
    return SaslServer("PLAIN").answer(message, accounts).has_value();
  };
  EXPECT_TRUE(accepts("\0ann\0right"sv));
  EXPECT_TRUE(accepts("ann\0ann\0right"sv));
  for (const std::string_view message : {"root\0ann\0right"sv, "\0ann\0righ"sv, "\0blank\0"sv,
                                         "\0ann\0right\0"sv, "\0bob\0right"sv, ""sv}) {
    EXPECT_FALSE(accepts(message));
  }
}

TEST_F(SaslTest, ScramTakesOnlyTheRightPasswordForThatMechanism) {
  EXPECT_EQ(log_in(user)->principal.to_string(), "User:a,b=c");
  EXPECT_FALSE(log_in({"SCRAM-SHA-256", "a,b=c", "wrong"}));
  EXPECT_FALSE(log_in({"SCRAM-SHA-512", "a,b=c", "right"}));
}

TEST_F(SaslTest, ScramFailsIfAnyMessageIsChangedOrCutShort) {
  for (int target = 0; target < 4; ++target) {
    for (std::size_t at = 0; at < 44; at += 3) {
      EXPECT_FALSE(log_in(user,
                          [&](int turn, std::string& message) {
                            if (turn == target) message[at % message.size()] ^= 1;
                          }))
          << target << ' ' << at;
      EXPECT_FALSE(log_in(user,
                          [&](int turn, std::string& message) {
                            if (turn == target) message.resize(at % message.size());
                          }))
          << target << ' ' << at;
    }
  }
}

TEST_F(SaslTest, ARecordedProofIsNoGoodASecondTime) {
  std::map<int, std::string> recorded;
  ASSERT_TRUE(log_in(user, [&](int turn, std::string& message) { recorded[turn] = message; }));
  SaslServer server(user.mechanism);
  ASSERT_TRUE(server.answer(recorded[0], accounts));
  EXPECT_FALSE(server.answer(recorded[2], accounts));
}

TEST_F(SaslTest, ATokenStandsForItsOwnerUntilItExpires) {
  const config::LoginConfig token{"SCRAM-SHA-512", "id", to_base64(token_password("secret", "id")),
                                  true};
  const SaslServer::Login login = log_in(token).value();
  EXPECT_EQ(login.principal.to_string(), "User:ann");
  EXPECT_TRUE(login.principal.token_authenticated);
  EXPECT_EQ(login.expires, Timestamp(500ms));
  accounts.now = Timestamp(501ms);
  EXPECT_FALSE(log_in(token));
}

TEST_F(SaslTest, ATokensCredentialIsDerivedOnceAndForgottenWithIt) {
  const auto salt_of = [&](const std::string& id) {
    return token_credentials.find(id, scram_mechanisms[0], tokens).salt;
  };
  const Bytes first = salt_of("id");
  EXPECT_EQ(salt_of("id"), first);
  tokens.erase("id");
  tokens.edit("next") = {};
  EXPECT_NE(salt_of("next"), first);
  tokens.edit("id") = {};
  EXPECT_NE(salt_of("id"), first);
}

TEST_F(SaslTest, WithoutASecretKeyNoTokenIsGood) {
  token_credentials = TokenCredentials("");
  EXPECT_FALSE(log_in({"SCRAM-SHA-512", "id", to_base64(token_password("", "id")), true}));
}

}  // namespace
}  // namespace keelson::security
