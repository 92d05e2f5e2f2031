#include "server/assets/intake.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <set>

#include "common/cancellation.h"
#include "common/error.h"
#include "offstage/v1/service.pb.h"
#include "proto/job_names.h"
#include "proto/sha256.h"
#include "renderer/import/named_files.h"
#include "server/assets/importers.h"
#include "server/job/limits.h"
#include "server/job/settings.h"
#include "server/job/workload.h"

namespace offstage::server {
namespace {

constexpr std::size_t kLeastProgress = std::size_t{64} << 10;

std::string lower_case(std::string hash) {
  for (char& digit : hash) {
    if (digit >= 'A' && digit <= 'F') digit += 'a' - 'A';
  }
  return hash;
}

std::string built_in_key(const std::string& name, uint32_t version) {
  return fmt::format("built-in {} {}", name, version);
}

std::string file_key(const std::string& sha256) { return "file " + sha256; }

std::string_view file_bytes(const AssetCache::Pin& file) {
  return *static_cast<const std::string*>(file->get().data.get());
}

bool is_ready(const AssetCache::Pin& result) {
  return result && result->wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

// As much of a model's name as can change its import: the extension may decide its format, and the rest may be taken
// for one of its files.
std::string_view telling_part(std::string_view name, bool has_files) {
  return has_files ? name : name.substr(std::min(name.rfind('.'), name.size()));
}

Error hash_mismatch(const std::string& what, const std::string& claimed, const std::string& actual) {
  return {Reason::kInvalidAsset,
          fmt::format("{} does not match its hash: the job says SHA-256 {}, but what was sent has {}", what, claimed,
                      actual)};
}

}  // namespace

AssetIntake::AssetIntake(AssetStore& store, const Ticket& ticket, const v1::RenderJob& job, Scope scope)
    : store_(store),
      ticket_(ticket),
      uploads_(ticket),
      placeholder_textures_(job.placeholder_textures()),
      version_(std::max(job.version(), 1U)),
      imported_(std::make_shared<Lease>(ticket)) {
  check_limits(job, store.limits.job);
  std::map<AssetKind, std::set<std::string>> names;
  for_each_name(job, [&](AssetKind kind, const std::string&, const std::string& name) { names[kind].insert(name); });
  for (const auto& [name, asset] : job.assets()) {
    const bool other =
        names[AssetKind::kModel].contains(name) || names[AssetKind::kPicture].contains(name) || name == kStudio;
    if (scope == Scope::kMoreViews && !other) names[AssetKind::kEnvironment].insert(name);
  }
  std::set<std::string> built_in{job.environment().image().empty() ? kStudio : job.environment().image()};
  for (const v1::View& view : job.views()) built_in.insert(view.environment().image());
  for (const std::string& name : built_in) {
    if (scope != Scope::kModels && is_built_in(job, name)) add(Kind::kBuiltIn, name, job);
  }
  for (const std::string& name : names[AssetKind::kEnvironment]) add(Kind::kEnvironment, name, job);
  for (const std::string& name : names[AssetKind::kPicture]) add(Kind::kPicture, name, job);
  for (const std::string& name : names[AssetKind::kModel]) add(Kind::kModel, name, job);
  advance();
}

void AssetIntake::add(Kind kind, const std::string& name, const v1::RenderJob& job) {
  const std::size_t index = imports_.size();
  Import& entry = imports_.emplace_back(Import{.kind = kind, .name = name});
  if (kind == Kind::kBuiltIn) {
    entry.key = built_in_key(name, version_);
    return queue(index);
  }

  const v1::Asset& asset = job.assets().at(name);
  entry.sha256 = take_inline(fmt::format("{:?}", name), asset.sha256(), asset.data());
  entry.key = (kind == Kind::kPicture ? "picture " : "environment ") + entry.sha256;
  if (kind == Kind::kModel) {
    for (const auto& [path, file] : asset.files()) {
      entry.files[import::normal_name(path)] =
          take_inline(fmt::format("{:?} of {:?}", path, name), file.sha256(), file.data());
    }
    // Everything that decides the result and no more, so that a renamed copy is not imported again.
    std::string inputs = fmt::format("{} {} {:?}", entry.sha256, placeholder_textures_,
                                     telling_part(file_name(name), !entry.files.empty()));
    for (const auto& [path, hash] : entry.files) inputs += fmt::format(" {} {}{}", path.size(), path, hash);
    entry.key = "model " + sha256(inputs);
  }
  entry.result = store_.cache.find(entry.key, ticket_.client());
  ++(entry.result ? store_.counters.hits : store_.counters.misses);
  if (entry.result) return running_.push_back(index);

  std::set<std::string> hashes{entry.sha256};
  for (const auto& [path, hash] : entry.files) hashes.insert(hash);
  for (const std::string& hash : hashes) {
    if (files_.contains(hash)) continue;
    if (AssetCache::Pin file = store_.cache.find(file_key(hash))) {
      files_.emplace(hash, std::move(file));
    } else {
      awaited_[hash].push_back(index);
      ++entry.awaited;
    }
  }
  if (entry.awaited == 0) queue(index);
}

// Returns the file's hash.
std::string AssetIntake::take_inline(const std::string& what, const std::string& sha256, const std::string& data) {
  std::string claimed = lower_case(sha256);
  if (data.empty() && !claimed.empty()) return claimed;
  count_upload(data.size(), what);
  uploads_->add(data.size());
  std::string actual = offstage::sha256(data);
  if (!claimed.empty() && claimed != actual) throw hash_mismatch(what, claimed, actual);
  keep(actual, data);
  return actual;
}

void AssetIntake::count_upload(uint64_t bytes, const std::string& what) {
  if (bytes > store_.limits.job.upload_bytes - uploaded_bytes_) {
    throw Error(Reason::kLimitExceeded,
                fmt::format("{} has {} bytes, after {} of other files, but the limit for a job is {}", what, bytes,
                            uploaded_bytes_, store_.limits.job.upload_bytes));
  }
  uploaded_bytes_ += bytes;
}

void AssetIntake::keep(const std::string& sha256, std::string bytes) {
  const uint64_t size = bytes.size();
  ++store_.counters.uploads;
  store_.counters.uploaded_bytes += size;
  files_[sha256] = store_.cache.put(file_key(sha256), {std::make_shared<const std::string>(std::move(bytes)), size});

  const auto waiting = awaited_.extract(sha256);
  if (!waiting) return;
  for (const std::size_t index : waiting.mapped()) {
    if (--imports_[index].awaited == 0) queue(index);
  }
}

void AssetIntake::queue(std::size_t index) {
  AssetStore& store = store_;
  Import& entry = imports_[index];
  queued_.push_back(index);
  if (entry.kind == Kind::kBuiltIn) {
    entry.make = [&store, name = entry.name, version = version_](const auto&) {
      return make_built_in(store, name, version);
    };
  } else if (entry.kind == Kind::kPicture) {
    entry.make = [&store, file = files_.at(entry.sha256)](const auto& abandoned) {
      return make_picture(store, file_bytes(file), abandoned);
    };
  } else if (entry.kind == Kind::kEnvironment) {
    entry.make = [&store, hash = entry.sha256, file = files_.at(entry.sha256)](const auto& abandoned) {
      return make_environment(store, hash, file_bytes(file), abandoned);
    };
  } else {
    const std::string name(file_name(entry.name));
    std::map<std::string, AssetCache::Pin> pins{{name, files_.at(entry.sha256)}};
    for (const auto& [path, hash] : entry.files) pins.emplace(path, files_.at(hash));
    entry.make = [&store, name, pins, placeholders = placeholder_textures_](const auto& abandoned) {
      import::Files files;
      for (const auto& [path, file] : pins) files.emplace(path, file_bytes(file));
      return make_model(store, name, files, placeholders, abandoned);
    };
  }
}

// Counts the imports that have ended, and starts others in their place. finish() reports those that failed.
void AssetIntake::advance() {
  std::erase_if(running_, [this](std::size_t index) {
    const AssetCache::Pin& result = imports_[index].result;
    if (!is_ready(result)) return false;
    const AssetCache::Value* value = nullptr;
    try {
      value = &result->get();
    } catch (...) {
      return true;
    }
    imported_->add_shared(value->data.get(), value->bytes);
    return true;
  });
  for (; !queued_.empty() && running_.size() < store_.cache.threads(); queued_.pop_front()) {
    Import& entry = imports_[queued_.front()];
    // Everybody needs those that are built in, so they do not wait behind one client's imports.
    const uint64_t client = entry.kind == Kind::kBuiltIn ? 0 : ticket_.client();
    entry.result = store_.cache.make(entry.key, client, std::exchange(entry.make, nullptr));
    running_.push_back(queued_.front());
  }
}

std::vector<std::string> AssetIntake::missing() const {
  // Those of one import come together, so that it starts while the rest are still arriving.
  std::multimap<std::size_t, std::string> by_import;
  for (const auto& [hash, imports] : awaited_) by_import.emplace(imports.front(), hash);
  std::vector<std::string> hashes;
  hashes.reserve(by_import.size());
  for (auto& [index, hash] : by_import) hashes.push_back(std::move(hash));
  return hashes;
}

// Of an awaited file.
std::string AssetIntake::describe(const std::string& sha256) const {
  const Import& entry = imports_[awaited_.at(sha256).front()];
  for (const auto& [path, hash] : entry.files) {
    if (hash == sha256) return fmt::format("{:?} of {:?}", path, entry.name);
  }
  return fmt::format("{:?}", entry.name);
}

void AssetIntake::receive(const v1::FileChunk& chunk, std::chrono::seconds patience) {
  const std::string hash = lower_case(chunk.sha256());
  if (!awaited_.contains(hash)) {
    throw Error(Reason::kInvalidJob,
                fmt::format("chunk.sha256 is {:?}, but the server is not waiting for that file", hash));
  }
  if (arriving_hash_.empty()) {
    arriving_hash_ = hash;
    arriving_size_ = chunk.size();
    count_upload(arriving_size_, describe(hash));
    uploads_->check(arriving_size_);
    store_.memory.require(arriving_size_, describe(hash));
    arriving_.reserve(arriving_size_);
  }
  if (hash != arriving_hash_) {
    throw Error(Reason::kInvalidJob,
                fmt::format("a chunk of {} came after only {} of the {} bytes of {}", describe(hash), arriving_.size(),
                            arriving_size_, describe(arriving_hash_)));
  }
  if (chunk.size() != arriving_size_ || chunk.data().size() > arriving_size_ - arriving_.size()) {
    throw Error(Reason::kInvalidJob,
                fmt::format("the chunks of {} hold {} bytes so far, but chunk.size was {} and is now {}",
                            describe(hash), arriving_.size() + chunk.data().size(), arriving_size_, chunk.size()));
  }
  uploads_->add(chunk.data().size());
  store_.memory.require(chunk.data().size(), "the upload");
  const std::size_t before = arriving_.size();
  arriving_ += chunk.data();

  const bool whole = arriving_.size() == arriving_size_;
  const auto now = std::chrono::steady_clock::now();
  if (whole || arriving_.size() / kLeastProgress > before / kLeastProgress) progressed_ = now;
  if (patience.count() > 0 && now - progressed_ > patience) {
    throw Error(Reason::kStalled, fmt::format("the server waited {} s for the next {} KiB of {}", patience.count(),
                                              kLeastProgress >> 10, describe(hash)));
  }
  if (whole) {
    if (const std::string actual = sha256(arriving_); actual != hash) throw hash_mismatch(describe(hash), hash, actual);
    arriving_hash_.clear();
    keep(hash, std::exchange(arriving_, {}));
  }
  advance();
}

JobAssets AssetIntake::finish(const std::function<bool()>& cancelled) {
  if (!complete()) {
    const std::string hash = missing().front();
    throw Error(Reason::kMissingAsset,
                fmt::format("{} was not sent, and the server does not have it (SHA-256 {})", describe(hash), hash));
  }
  files_.clear();  // Each import holds those that it reads.

  JobAssets assets{.limits = store_.limits.job, .hold = [lease = imported_, &memory = store_.memory](uint64_t bytes) {
                     lease->add(bytes);
                     memory.require(bytes, "posing the scene");
                   }};
  assets.built_in = [&store = store_,
                     version = version_](const std::string& name) -> std::shared_ptr<const scene::Environment> {
    if (std::ranges::find(kBuiltInEnvironments, name) == kBuiltInEnvironments.end()) return nullptr;
    const AssetCache::Pin made = store.cache.make(built_in_key(name, version), 0, [&store, name, version](const auto&) {
      return make_built_in(store, name, version);
    });
    return std::static_pointer_cast<const scene::Environment>(made->get().data);
  };
  for (const Import& entry : imports_) {
    for (advance(); !is_ready(entry.result); advance()) {
      if (cancelled()) throw cancellation();
      imports_[running_.front()].result->wait_for(kCancellationCheck);
    }
    const std::shared_ptr<const void> data = within(entry.name, [&] { return entry.result->get().data; });
    assets.contents[entry.name] = entry.key;
    assets.pins.push_back(entry.result);
    if (entry.kind == Kind::kModel) {
      const auto& model = assets.models[entry.name] = std::static_pointer_cast<const scene::Model>(data);
      for (const std::string& warning : model->warnings) {
        assets.warnings.push_back(fmt::format("{}: {}", entry.name, warning));
      }
    } else if (entry.kind == Kind::kPicture) {
      assets.pictures[entry.name] = std::static_pointer_cast<const scene::Image>(data);
    } else {
      assets.environments[entry.name] = std::static_pointer_cast<const scene::Environment>(data);
    }
  }
  advance();
  uploads_.reset();
  return assets;
}

}  // namespace offstage::server
