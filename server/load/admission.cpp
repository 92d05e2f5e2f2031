#include "server/load/admission.h"

#include <fmt/format.h>

#include <algorithm>

namespace offstage::server {
namespace {

constexpr std::chrono::seconds kIdleAfter{1};
constexpr std::chrono::seconds kMemoryKeptFor{10};
constexpr std::size_t kCallsPerPlace = 8;  // Each has a thread or two.

}  // namespace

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
  end_longest_idle(kMemoryKeptFor, share() + 1, "another job needs its memory");  // It is free when the client retries.
  refuse(fmt::format("its jobs hold {} bytes and this one needs {} more, but --job-memory allows {}", bytes_, more,
                     max_bytes_));
}

void Admission::end_longest_idle(Clock::duration at_least, uint64_t holding, const std::string& why) {
  const Ticket* longest = nullptr;
  for (const Ticket* ticket : tickets_) {
    const Clock::duration idle = ticket->idle_for();
    if (idle < at_least || ticket->account_->bytes < holding) continue;
    at_least = idle;
    longest = ticket;
  }
  if (longest == nullptr) return;
  longest->abort_({Reason::kStalled, fmt::format("the server waited {} s for the client, and {}",
                                                 at_least / std::chrono::seconds(1), why)});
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

Ticket::Ticket(Admission& admission, uint64_t client, std::function<void(const Error&)> abort, IdleSince idle_since)
    : admission_(admission), client_(client), abort_(std::move(abort)), idle_since_(std::move(idle_since)) {
  const std::lock_guard lock(admission.mutex_);
  if (admission.closed_) throw Error(Reason::kUnavailable, "the server is stopping");
  std::vector<uint64_t> busy;  // Their clients.
  for (const Ticket* ticket : admission.tickets_) {
    if (ticket->idle_for() < kIdleAfter) busy.push_back(ticket->client_);
  }
  const std::size_t jobs = busy.size();
  const uint32_t limit = admission.max_jobs_;
  if (jobs >= limit) admission.refuse(fmt::format("it has the {} jobs that --max-jobs allows", limit));
  if (jobs >= limit - (limit / 4) && std::ranges::count(busy, client) > 0) {
    admission.refuse(fmt::format(
        "it has {} of the {} jobs that --max-jobs allows, and keeps the rest for other clients", jobs, limit));
  }
  if (admission.tickets_.size() >= kCallsPerPlace * limit) {
    admission.end_longest_idle(kIdleAfter, 0, "has too many idle calls");
  }
  admission.tickets_.push_back(this);
}

Admission::Clock::duration Ticket::idle_for() const {
  const auto since = idle_since_ ? idle_since_(work_.use_count() > 1) : std::nullopt;
  return since ? Admission::Clock::now() - *since : Admission::Clock::duration::zero();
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
