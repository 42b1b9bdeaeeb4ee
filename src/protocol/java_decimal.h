#pragma once

#include <string>

namespace keelson {

// As Java writes a finite double: 1024.0, but 1.048576E7.
std::string java_decimal(double number);

}  // namespace keelson
