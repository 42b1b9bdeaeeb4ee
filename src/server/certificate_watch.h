#pragma once

#include <memory>

#include "base/executor.h"
#include "security/node_security.h"

namespace keelson::server {

// Has `worker` look at the key and trust stores every second. Stop the worker before this goes.
class CertificateWatch {
 public:
  CertificateWatch(Loop& loop, Executor& worker, security::NodeSecurity& security)
      : loop_(loop), alarm_(loop.make_alarm([this, &worker, &security] {
          worker.post([this, &security] {
            security.renew_certificates();
            loop_.post([this] { wait(); });
          });
        })) {
    if (security.uses_tls()) wait();
  }

 private:
  void wait() { alarm_->set(loop_.now() + 1s); }

  Loop& loop_;
  std::unique_ptr<Alarm> alarm_;
};

}  // namespace keelson::server
