#pragma once

#include <memory>

#include "base/functional.h"
#include "base/time.h"

// Time and threads as the code sees them. The server supplies real ones, the simulator fakes.
namespace keelson {

class Clock {
 public:
  virtual ~Clock() = default;
  [[nodiscard]] virtual Instant now() const = 0;
  [[nodiscard]] virtual Timestamp wall_time() const = 0;
};

// Runs tasks one at a time, in the order in which they were posted. Any thread may post.
class Executor {
 public:
  virtual ~Executor() = default;
  virtual void post(Task task) = 0;
};

// Belongs to the thread of the loop that made it. Once destroyed it does not ring.
class Alarm {
 public:
  virtual ~Alarm() = default;
  // Rings once, at or after `when`, in place of any earlier setting. `never` turns it off.
  virtual void set(Instant when) = 0;
};

// An executor that can also wait.
class Loop : public Executor, public Clock {
 public:
  [[nodiscard]] virtual std::unique_ptr<Alarm> make_alarm(Task ring) = 0;
};

}  // namespace keelson
