#pragma once

#include <ostream>
#include <string>
#include <vector>

namespace keelson::tools {

using Row = std::vector<std::string>;

// As Kafka's tools do it: each cell is padded to its column's width, and followed by a tab.
void print_table(const std::vector<Row>& rows, std::ostream& out);

}  // namespace keelson::tools
