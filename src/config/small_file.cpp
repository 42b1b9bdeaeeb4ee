#include "config/small_file.h"

#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "base/bytes.h"
#include "base/text.h"

namespace keelson::config {

Result<std::string> read_small_file(const std::string& path, std::size_t bytes_max) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  std::array<char, 16 * kibibyte> block{};
  while (file && text.size() <= bytes_max) {
    file.read(block.data(), block.size());
    text.append(block.data(), file.gcount());
  }
  if (text.size() > bytes_max) {
    return fail("{} is over {} MiB; check the path", quote(path), bytes_max / mebibyte);
  }
  if (!file.eof()) {
    return fail("cannot read {}: {}; check the path, and who may read it", quote(path),
                std::generic_category().message(errno));
  }
  return text;
}

}  // namespace keelson::config
