#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

namespace keelson::metadata {

// A T whose copies share storage until one of them is edited. As with any value, one object is for
// one thread at a time, while its copies may be read, edited and destroyed on others.
template <class T>
class CopyOnWrite {
 public:
  CopyOnWrite() = default;  // Reads as T(), and allocates nothing.
  explicit CopyOnWrite(T value) : box_(new Box{std::move(value)}) {}
  CopyOnWrite(const CopyOnWrite& other) : box_(other.box_) {
    if (box_ != nullptr) box_->owners.fetch_add(1, std::memory_order_relaxed);
  }
  CopyOnWrite(CopyOnWrite&& other) noexcept : box_(std::exchange(other.box_, nullptr)) {}
  CopyOnWrite& operator=(CopyOnWrite other) noexcept {
    std::swap(box_, other.box_);
    return *this;
  }
  ~CopyOnWrite() {
    if (box_ != nullptr && box_->owners.fetch_sub(1, std::memory_order_acq_rel) == 1) delete box_;
  }

  const T& operator*() const { return box_ != nullptr ? box_->value : blank(); }
  const T* operator->() const { return &**this; }

  // The reference must not be used once this object has been copied.
  T& edit() {
    // Acquire, so that another thread's last reads come before our writes. The use_count() of
    // std::shared_ptr makes no such promise.
    if (box_ == nullptr || box_->owners.load(std::memory_order_acquire) > 1) unshare();
    return box_->value;
  }

  [[nodiscard]] bool shares_with(const CopyOnWrite& other) const { return box_ == other.box_; }

 private:
  struct Box {
    T value;
    std::atomic<std::uint32_t> owners = 1;
  };

  [[gnu::noinline]] void unshare() { *this = CopyOnWrite(**this); }

  [[gnu::noinline]] static const T& blank() {
    static const T value{};
    return value;
  }

  Box* box_ = nullptr;
};

}  // namespace keelson::metadata
