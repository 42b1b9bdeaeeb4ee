#include "net/resolver.h"

#include <netdb.h>
#include <unistd.h>

#include <array>
#include <mutex>
#include <thread>
#include <utility>

#include "base/text.h"

namespace keelson::net {

Resolution resolve_now(const std::string& host) {
  const addrinfo wanted{.ai_family = AF_UNSPEC, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(host.c_str(), nullptr, &wanted, &found); error != 0) {
    return fail("the host name {} does not resolve ({})", quote(host), gai_strerror(error));
  }
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(found, freeaddrinfo);

  std::vector<std::string> addresses;
  for (; found != nullptr; found = found->ai_next) {
    std::array<char, NI_MAXHOST> text{};
    if (getnameinfo(found->ai_addr, found->ai_addrlen, text.data(), text.size(), nullptr, 0,
                    NI_NUMERICHOST) == 0) {
      addresses.emplace_back(text.data());
    }
  }
  if (addresses.empty()) return fail("the host name {} has no IP address", quote(host));
  return addresses;
}

std::string advertised_host(const std::string& host) {
  if (!host.empty()) return host;
  std::array<char, NI_MAXHOST> name{};
  gethostname(name.data(), name.size() - 1);
  const addrinfo wanted{.ai_flags = AI_CANONNAME};
  addrinfo* found = nullptr;
  if (getaddrinfo(name.data(), nullptr, &wanted, &found) != 0) return name.data();
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(found, freeaddrinfo);
  return found->ai_canonname;
}

// How a lookup's thread reaches a loop that may be gone.
struct Resolver::Mailbox {
  std::mutex mutex;
  Executor* loop = nullptr;
};

Resolver::Resolver(Executor& loop) : mailbox_(std::make_shared<Mailbox>()) {
  mailbox_->loop = &loop;
}

Resolver::~Resolver() {
  const std::scoped_lock lock(mailbox_->mutex);
  mailbox_->loop = nullptr;
}

void Resolver::resolve(const std::string& host, std::weak_ptr<Waiter> done) {
  const auto [entry, is_new] = waiting_.try_emplace(host);
  std::erase_if(entry->second, [](const auto& waiter) { return waiter.expired(); });
  entry->second.push_back(std::move(done));
  if (!is_new) return;

  std::thread([this, host, mailbox = mailbox_] {
    Task report = [this, host, resolution = resolve_now(host)] { finish(host, resolution); };
    const std::scoped_lock lock(mailbox->mutex);
    if (mailbox->loop != nullptr) mailbox->loop->post(std::move(report));
  }).detach();
}

void Resolver::finish(const std::string& host, const Resolution& resolution) {
  const auto entry = waiting_.extract(host);
  for (const auto& waiter : entry.mapped()) {
    if (const auto done = waiter.lock()) (*done)(resolution);
  }
}

}  // namespace keelson::net
