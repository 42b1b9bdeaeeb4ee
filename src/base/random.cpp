#include "base/random.h"

#include <unistd.h>

#include "base/invariant.h"

namespace keelson {

Random Random::from_system() {
  std::uint64_t seed = 0;
  const int status = getentropy(&seed, sizeof seed);
  INVARIANT(status == 0, "the system gave no random bytes");
  return Random(seed);
}

Random::result_type Random::operator()() {
  std::uint64_t mixed = state_ += 0x9e3779b97f4a7c15;
  mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9;
  mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111eb;
  return mixed ^ (mixed >> 31);
}

}  // namespace keelson
