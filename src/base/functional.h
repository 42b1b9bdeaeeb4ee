#pragma once

#include <absl/functional/any_invocable.h>

namespace keelson {

// Like std::function, but it may own what cannot be copied.
template <class Signature>
using Function = absl::AnyInvocable<Signature>;

using Task = Function<void()>;

template <class... Args>
using Callback = Function<void(Args...)>;

// One visitor made of several lambdas.
template <class... Lambdas>
struct Overloaded : Lambdas... {
  using Lambdas::operator()...;
};
template <class... Lambdas>
Overloaded(Lambdas...) -> Overloaded<Lambdas...>;

}  // namespace keelson
