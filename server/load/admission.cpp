#include "server/load/admission.h"

#include <fmt/format.h>

#include <algorithm>

namespace offstage::server {

void Admission::close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
}

void Admission::wait_until_empty(std::chrono::milliseconds limit) {
  std::unique_lock lock(mutex_);
  emptied_.wait_for(lock, limit, [this] { return tickets_.empty(); });
}

void Admission::abort_all(const Error& error) {
  const std::lock_guard lock(mutex_);
  for (const Ticket* ticket : tickets_) ticket->abort_(error);
}

bool Admission::closed() const {
  const std::lock_guard lock(mutex_);
  return closed_;
}

uint64_t Admission::bytes() const {
  const std::lock_guard lock(mutex_);
  return bytes_;
}

uint64_t Admission::refused() const {
  const std::lock_guard lock(mutex_);
  return refused_;
}

void Admission::require_within_limit(const Account& account, uint64_t more) const {
  if (account.bytes + more <= max_bytes_each_) return;
  throw Error(Reason::kLimitExceeded,
              fmt::format("the job holds {} bytes of files, models, poses and frames and needs {} more, but the limit "
                          "for one job is {}",
                          account.bytes, more, max_bytes_each_));
}

void Admission::require_room(const Account& account, uint64_t more) {
  require_within_limit(account, more);
  if (account.bytes + more <= share() || bytes_ + more <= max_bytes_) return;
  if (large_.empty() || large_.front() == &account) return;
  refuse(fmt::format("its jobs hold {} bytes and this one needs {} more, but --job-memory allows {}", bytes_, more,
                     max_bytes_));
}

void Admission::set_bytes(Account& account, uint64_t bytes) {
  if (account.bytes <= share() && bytes > share()) large_.push_back(&account);
  if (account.bytes > share() && bytes <= share()) large_.remove(&account);
  account.bytes = bytes;
}

void Admission::refuse(const std::string& why) {
  ++refused_;
  throw Error(Reason::kQueueFull, fmt::format("the server is full: {}; try again later", why));
}

Ticket::Ticket(Admission& admission, uint64_t client, std::function<void(const Error&)> abort)
    : admission_(admission), client_(client), abort_(std::move(abort)) {
  const std::lock_guard lock(admission.mutex_);
  if (admission.closed_) throw Error(Reason::kUnavailable, "the server is stopping");
  const std::size_t jobs = admission.tickets_.size();
  const uint32_t limit = admission.max_jobs_;
  if (jobs >= limit) admission.refuse(fmt::format("it has the {} jobs that --max-jobs allows", limit));
  if (jobs >= limit - (limit / 4) && std::ranges::count(admission.tickets_, client, &Ticket::client) > 0) {
    admission.refuse(fmt::format(
        "it has {} of the {} jobs that --max-jobs allows, and keeps the rest for other clients", jobs, limit));
  }
  admission.tickets_.push_back(this);
}

Ticket::~Ticket() {
  const std::lock_guard lock(admission_.mutex_);
  admission_.tickets_.remove(this);
  if (admission_.tickets_.empty()) admission_.emptied_.notify_all();
}

Lease::~Lease() {
  const std::lock_guard lock(admission_.mutex_);
  uint64_t own = bytes_;
  admission_.bytes_ -= bytes_;
  for (const void* asset : assets_) {
    Admission::Shared& shared = admission_.shared_[asset];
    own += shared.bytes;
    if (--shared.holders > 0) continue;
    admission_.bytes_ -= shared.bytes;
    admission_.shared_.erase(asset);
  }
  admission_.set_bytes(*account_, account_->bytes - own);
}

void Lease::check(uint64_t more) const {
  const std::lock_guard lock(admission_.mutex_);
  admission_.require_room(*account_, more);
}

void Lease::add(uint64_t more) {
  const std::lock_guard lock(admission_.mutex_);
  admission_.require_room(*account_, more);
  take(more);
}

void Lease::add_shared(const void* asset, uint64_t bytes) {
  const std::lock_guard lock(admission_.mutex_);
  admission_.require_within_limit(*account_, bytes);
  if (!admission_.shared_.contains(asset)) {
    admission_.require_room(*account_, bytes);
    admission_.shared_[asset].bytes = bytes;
    admission_.bytes_ += bytes;
  }
  Admission::Shared& shared = admission_.shared_[asset];
  ++shared.holders;
  assets_.push_back(asset);
  admission_.set_bytes(*account_, account_->bytes + shared.bytes);
}

bool Lease::add_if_spare(uint64_t more) {
  const std::lock_guard lock(admission_.mutex_);
  if (admission_.bytes_ + more > admission_.max_bytes_ / 2) return false;
  if (account_->bytes + more > admission_.max_bytes_each_ / 2) return false;
  take(more);
  return true;
}

void Lease::take(uint64_t more) {
  bytes_ += more;
  admission_.bytes_ += more;
  admission_.set_bytes(*account_, account_->bytes + more);
}

}  // namespace offstage::server
