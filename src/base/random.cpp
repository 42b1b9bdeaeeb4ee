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

}  // namespace keelson
