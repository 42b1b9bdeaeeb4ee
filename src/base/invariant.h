#pragma once

#include <string_view>

#include <fmt/format.h>

namespace keelson::detail {
[[noreturn]] void die(const char* condition, std::string_view facts, const char* file, int line);
}

// Stops the process, in every build, when our own logic has gone wrong: a quorum survives a stopped
// node but may not survive a wrong one. Bad input gets an Error instead.
#define INVARIANT(holds, ...) \
  ((holds) ? void() : ::keelson::detail::die(#holds, fmt::format(__VA_ARGS__), __FILE__, __LINE__))
