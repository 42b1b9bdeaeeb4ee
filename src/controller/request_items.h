#pragma once

// For requests that list several items, each of which succeeds or fails by itself.

#include <functional>
#include <map>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "protocol/error_code.h"

namespace keelson::controller {

// Calls `visit(item, is_repeated)` for the first item with each key, in the order of the request.
template <class Item, class KeyOf, class Visit>
void for_each_distinct(const std::vector<Item>& items, KeyOf key_of, Visit visit) {
  if (items.size() == 1) return visit(items.front(), false);
  std::map<std::decay_t<std::invoke_result_t<KeyOf, const Item&>>, std::size_t> places;
  std::vector<std::pair<const Item*, bool>> distinct;
  for (const Item& item : items) {
    const auto [place, is_new] = places.try_emplace(std::invoke(key_of, item), distinct.size());
    if (is_new) {
      distinct.emplace_back(&item, false);
    } else {
      distinct[place->second].second = true;
    }
  }
  for (const auto& [item, is_repeated] : distinct) visit(*item, is_repeated);
}

inline ApiResult<> check_not_repeated(bool is_repeated) {
  if (is_repeated)
    return fail(ErrorCode::invalid_request, "The request lists this more than once.");
  return {};
}

// Fills in the error code and message of one item's part of a response.
template <class Outcome>
Outcome with_result(Outcome outcome, const ApiResult<>& result) {
  outcome.error_code = result ? ErrorCode::none : result.error().code;
  outcome.error_message = result ? std::nullopt : std::optional(result.error().message);
  return outcome;
}

}  // namespace keelson::controller
