#include "tools/table.h"

#include <algorithm>

#include <fmt/ostream.h>

namespace keelson::tools {

void print_table(const std::vector<Row>& rows, std::ostream& out) {
  std::vector<std::size_t> widths;
  for (const Row& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  for (const Row& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) fmt::print(out, "{:<{}}\t", row[i], widths[i]);
    out << '\n';
  }
}

}  // namespace keelson::tools
