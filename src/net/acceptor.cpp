#include "net/acceptor.h"

#include <algorithm>

#include <asio/ip/v6_only.hpp>

namespace keelson::net {
namespace {

Result<Acceptor, std::error_code> bind_to(EventLoop& loop, const Tcp::endpoint& endpoint) {
  Acceptor acceptor(loop.internals().io.get_executor());
  std::error_code error;
  acceptor.open(endpoint.protocol(), error);
  if (!error) acceptor.set_option(Acceptor::reuse_address(true), error);
  if (!error && endpoint.address().is_v6()) acceptor.set_option(asio::ip::v6_only(false), error);
  if (!error) acceptor.bind(endpoint, error);
  if (error) return tl::unexpected(error);
  close_on_exec(acceptor.native_handle());
  return acceptor;
}

// The addresses that `host` may stand for, the best first.
Resolution candidates_for(const std::string& host) {
  // Java takes 0.0.0.0 for IPv6 too, and networks that have nothing else rely on it.
  if (host.empty() || host == "0.0.0.0") return std::vector<std::string>{"::", "0.0.0.0"};
  auto addresses = TRY(resolve_now(host));
  // Java prefers IPv4, and its clients try only that address of `localhost` at first.
  std::ranges::stable_partition(addresses, [](const auto& ip) { return ip.find(':') == ip.npos; });
  return addresses;
}

std::string explain(std::error_code error) {
  if (error == asio::error::address_in_use) {
    return "the port is in use; stop the program that has it, or choose another port";
  }
  if (error == asio::error::access_denied) {
    return "the port needs privileges; choose one from 1024 up";
  }
  if (error.value() == EADDRNOTAVAIL) {
    return "this machine has no such address; name one of its own, or no host for all of them";
  }
  return error.message();
}

Result<Acceptor> bind_to(EventLoop& loop, const Address& address) {
  const Resolution candidates = candidates_for(address.host);
  if (!candidates) {
    return fail("{}; correct it, or name no host for all interfaces", candidates.error().message);
  }
  std::error_code error;
  for (const std::string& ip : *candidates) {
    auto acceptor = bind_to(loop, Tcp::endpoint(asio::ip::make_address(ip), address.port));
    if (acceptor) return *std::move(acceptor);
    error = acceptor.error();
    // Moving on would leave two servers behind one name.
    if (error == asio::error::address_in_use) break;
  }
  return fail("{}", explain(error));
}

}  // namespace

Result<Acceptor> bind_acceptor(EventLoop& loop, const Address& address) {
  auto acceptor = bind_to(loop, address);
  if (!acceptor) return fail("cannot listen on {}: {}", address, acceptor.error().message);
  return acceptor;
}

Result<> start_listening(Acceptor& acceptor) {
  std::error_code error;
  acceptor.listen(Acceptor::max_listen_connections, error);
  if (!error) return {};
  return fail("cannot listen on port {}: {}", acceptor.local_endpoint().port(), explain(error));
}

}  // namespace keelson::net
