#pragma once

#include <endian.h>

#include <concepts>
#include <cstdint>
#include <cstring>

namespace keelson {

// Converts between the host's byte order and big-endian, in either direction.
template <std::integral T>
T swap_big_endian(T number) {
  if constexpr (sizeof(T) == 2) return static_cast<T>(htobe16(static_cast<std::uint16_t>(number)));
  if constexpr (sizeof(T) == 4) return static_cast<T>(htobe32(static_cast<std::uint32_t>(number)));
  if constexpr (sizeof(T) == 8) return static_cast<T>(htobe64(static_cast<std::uint64_t>(number)));
  return number;
}

template <std::integral T>
T load_big_endian(const std::uint8_t* from) {
  T number;
  std::memcpy(&number, from, sizeof number);
  return swap_big_endian(number);
}

template <std::integral T>
void store_big_endian(std::uint8_t* to, T number) {
  number = swap_big_endian(number);
  std::memcpy(to, &number, sizeof number);
}

}  // namespace keelson
