#include "base/huge_pages.h"

#include <sys/mman.h>

#include <memory>

#include "base/bytes.h"

namespace keelson {

void advise_huge_pages(void* start, std::size_t bytes) {
  constexpr std::size_t page = 2 * mebibyte;
  // It is only advice, so a kernel that declines changes nothing.
  if (std::align(page, page, start, bytes) != nullptr) {
    madvise(start, bytes - (bytes % page), MADV_HUGEPAGE);
  }
}

}  // namespace keelson
