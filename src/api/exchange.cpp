#include "api/exchange.h"

#include "node/node.h"

namespace keelson::api {

void Exchange::respond_with(Function<Bytes()> encode, bool misdirected) {
  if (!bulky) return done(Outcome{encode(), misdirected});
  node.read([encode = std::move(encode)](const metadata::Image&) mutable { return encode(); },
            [done = std::move(done), misdirected](Bytes frame) mutable {
              done(Outcome{std::move(frame), misdirected});
            });
}

}  // namespace keelson::api
