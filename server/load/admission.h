// Which jobs the server takes on, by their number and their memory. Any number of threads may use it.
#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "common/error.h"

namespace offstage::server {

class Ticket;

// There is no waiting room: every job that is admitted takes turns with the others, and the rest get kQueueFull.
// It must outlive its tickets and leases.
//
// A call that has waited a second for its client is idle, and takes no place. Idle calls end, the longest idle first,
// once there are seven for each place, and after ten seconds when they hold memory that another job needs.
class Admission {
 public:
  using Clock = std::chrono::steady_clock;

  Admission(uint32_t max_jobs, uint64_t max_bytes, uint64_t max_bytes_each = UINT64_MAX)
      : max_jobs_(max_jobs), max_bytes_(max_bytes), max_bytes_each_(max_bytes_each) {}

  // From now on a new job gets kUnavailable.
  void close();
  // Returns once every job has ended, or the time is up.
  void wait_until_empty(std::chrono::milliseconds limit);
  void abort_all(const Error& error);
  bool closed() const;

  uint64_t bytes() const;
  uint64_t refused() const;

 private:
  friend class Ticket;
  friend class Lease;

  struct Account {
    uint64_t bytes = 0;
  };
  struct Shared {
    uint64_t bytes = 0;
    uint32_t holders = 0;
  };

  // These need the mutex.
  uint64_t share() const { return max_bytes_ / max_jobs_; }
  void require_within_limit(const Account& account, uint64_t more) const;
  void require_room(const Account& account, uint64_t more);
  void end_longest_idle(Clock::duration at_least, uint64_t holding, const std::string& why);
  void set_bytes(Account& account, uint64_t bytes);
  [[noreturn]] void refuse(const std::string& why);

  const uint32_t max_jobs_;
  const uint64_t max_bytes_;
  const uint64_t max_bytes_each_;
  mutable std::mutex mutex_;
  std::condition_variable emptied_;
  std::list<const Ticket*> tickets_;
  std::list<const Account*> large_;  // Those beyond their share, in the order that they passed it.
  std::map<const void*, Shared> shared_;
  uint64_t bytes_ = 0;
  uint64_t refused_ = 0;
  bool closed_ = false;
};

// A job's place. The last quarter of the places is kept for clients that have none.
class Ticket {
 public:
  // Since when the call has waited for its client, if it does. `working` is whether any Work exists.
  using IdleSince = std::function<std::optional<Admission::Clock::time_point>(bool working)>;
  using Work = std::shared_ptr<const void>;

  // `abort` ends the job's call with an error. Any thread may call these two until the ticket is gone.
  Ticket(Admission& admission, uint64_t client, std::function<void(const Error&)> abort, IdleSince idle_since = {});
  ~Ticket();
  Ticket(const Ticket&) = delete;
  Ticket& operator=(const Ticket&) = delete;

  uint64_t client() const { return client_; }
  Work work() const { return work_; }  // Held by whatever the server is still doing for the call.

 private:
  friend class Admission;
  friend class Lease;

  Admission::Clock::duration idle_for() const;

  Admission& admission_;
  uint64_t client_;
  std::function<void(const Error&)> abort_;
  IdleSince idle_since_;
  Work work_ = std::make_shared<char>();
  std::shared_ptr<Admission::Account> account_ = std::make_shared<Admission::Account>();
};

// Memory that a job holds, for one thread at a time. It may outlive the ticket.
//
// A job is refused what would take all jobs past the budget, with two exceptions. One within an equal share of the
// budget is never refused, so that large jobs cannot shut small ones out. Nor is the oldest large job, so that one of
// them always gets through, even if it is larger than the budget.
class Lease {
 public:
  explicit Lease(const Ticket& ticket) : admission_(ticket.admission_), account_(ticket.account_) {}
  ~Lease();
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;

  // These three throw kQueueFull, or kLimitExceeded beyond the limit for one job. The first only asks, so that a mere
  // promise of bytes takes nothing from others.
  void check(uint64_t more) const;
  void add(uint64_t more);
  void add_shared(const void* asset, uint64_t bytes);  // It counts once, however many jobs hold it.

  // For what the job can do without: granted only while half of the budget, and of its own limit, is free.
  bool add_if_spare(uint64_t more);

  uint64_t bytes() const { return bytes_; }  // Not those that are shared.

 private:
  void take(uint64_t more);

  Admission& admission_;
  std::shared_ptr<Admission::Account> account_;
  uint64_t bytes_ = 0;
  std::vector<const void*> assets_;
};

}  // namespace offstage::server
