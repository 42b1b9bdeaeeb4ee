#pragma once

#include <cstddef>
#include <vector>

namespace keelson {

void advise_huge_pages(void* start, std::size_t bytes);

// For a vector that is about to be filled once. A fault for each 4 KiB would cost as much as the
// filling. Room that is never touched still costs nothing.
template <class T>
void reserve_in_huge_pages(std::vector<T>& items, std::size_t count) {
  items.reserve(count);
  advise_huge_pages(items.data(), count * sizeof(T));
}

}  // namespace keelson
