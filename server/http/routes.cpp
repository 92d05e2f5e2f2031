#include "server/http/routes.h"

#include <fmt/format.h>

#include <mutex>
#include <nlohmann/json.hpp>

#include "client/cli/dataset_files.h"
#include "client/cli/frame_writer.h"
#include "client/cli/values.h"
#include "client/lib/json.h"
#include "common/files.h"
#include "proto/status.h"
#include "server/http/files_response.h"
#include "server/http/query.h"
#include "server/http/web_pages.h"
#include "server/run/jobs.h"

namespace offstage::server::http {
namespace {

constexpr std::size_t kMostWarningBytes = 3000;  // Proxies take few more in all headers.

// An error for which HTTP has a status of its own.
struct Refusal : Error {
  Refusal(unsigned code, Reason reason, const std::string& message) : Error(reason, message), status(code) {}
  unsigned status;
};

unsigned status_of(Reason reason) {
  switch (reason) {
    case Reason::kInvalidJob:
    case Reason::kInvalidAsset:
    case Reason::kUnsupportedExtension:
    case Reason::kMissingAsset:
    case Reason::kLimitExceeded:
    case Reason::kUnsupportedByAdapter:
    case Reason::kDeviceHung:
      return 400;
    case Reason::kUnauthenticated:
      return 401;
    case Reason::kStalled:
      return 408;
    case Reason::kQueueFull:
      return 429;
    case Reason::kUnavailable:
    case Reason::kDeviceLost:
    case Reason::kOutOfMemory:
      return 503;
    default:
      return 500;
  }
}

Response failure(const Error& error, unsigned status) {
  Response response{.status = status,
                    .headers = {{"Content-Type", "application/json"}},
                    .body = fmt::format("{{\"reason\":\"{}\",\"error\":{}}}\n", reason_name(error.reason()),
                                        client::json_string(error.what()))};
  if (status == 401) response.headers.emplace_back("WWW-Authenticate", "Bearer");
  if (status == 405) response.headers.emplace_back("Allow", "POST");
  if (status == 429 || status == 503) response.headers.emplace_back("Retry-After", "1");
  return response;
}

class Call {
 public:
  Call(Context& context, CallRecord& record, Exchange& exchange)
      : context_(context),
        record_(record),
        exchange_(exchange),
        ticket_(
            context.admission(), exchange.origin().client(), [this](const Error& error) { abort(error); },
            [&exchange](bool) { return exchange.waiting_since(); }) {}

  void run(bool renders, Query& query) try {
    v1::RenderJob job =
        query.job_for(read_body(), cli::lower_case(exchange_.origin().header("content-type").value_or("")));
    FilesResponse files(ticket_, context_.assets().memory);
    Response response = renders ? render(job, query.output(), files) : inspect(job);
    response.headers.emplace_back("Offstage-Job-Id", record_.id());
    exchange_.respond(response);
  } catch (const Error& error) {
    const std::lock_guard lock(mutex_);
    if (error.reason() == Reason::kCancelled && aborted_) throw Error(*aborted_);
    throw;
  }

 private:
  void abort(const Error& error) {
    const std::lock_guard lock(mutex_);
    aborted_ = error;
    if (exchange_.waiting_since()) exchange_.interrupt();
  }

  bool cancelled() {
    const std::lock_guard lock(mutex_);
    return aborted_ || exchange_.caller_left();
  }

  std::string read_body() {
    const auto check = [limit = context_.options().limits.job.message_bytes](uint64_t size) {
      if (size > limit)
        throw Refusal(413, Reason::kLimitExceeded,
                      fmt::format("the body has {} bytes or more, but the limit message_bytes is {}", size, limit));
    };
    check(exchange_.body_size().value_or(0));
    body_.check(exchange_.body_size().value_or(0));
    std::string body;
    exchange_.read_body([&](std::string_view more) {
      check(body.size() + more.size());
      body_.add(more.size());
      context_.assets().memory.require(more.size(), "the upload");
      body += more;
    });
    return body;
  }

  ClientStream stream(const std::function<void(v1::RenderResponse&)>& take) {
    return {.record = record_,
            .ticket = ticket_,
            .write =
                [this, take](v1::RenderResponse response) {
                  take(response);
                  return !cancelled();
                },
            .cancelled = [this] { return cancelled(); }};
  }

  Response inspect(v1::RenderJob& job) {
    std::vector<v1::ModelInfo> models;
    inspect_job(context_, job, stream([&](const v1::RenderResponse& response) {
                  models.resize(response.model().object() + 1);
                  models.back().MergeFrom(response.model());
                }),
                [](AssetIntake&) {});
    Response response{.headers = {{"Content-Type", models.size() == 1 ? "application/json" : "application/x-ndjson"}}};
    for (const v1::ModelInfo& info : models) response.body += client::to_json(info, client::JsonStyle::kLine) + "\n";
    return response;
  }

  Response render(v1::RenderJob& job, const cli::OutputOptions& options, FilesResponse& files) {
    std::optional<cli::OutputFiles> names;
    std::optional<cli::FrameWriter> writer;
    cli::DatasetFiles dataset([&](const std::filesystem::path& path, std::string_view bytes) {
      files.add(to_utf8(path.generic_u8string()), bytes);
    });
    std::optional<v1::Frame> held;  // Until the next one shows that it is whole, and whether its animation goes on.
    nlohmann::json warnings = nlohmann::json::array();
    const auto flush = [&](std::optional<uint32_t> next) {
      if (!held || !writer) return;
      for (const std::string& warning : held->warnings()) {
        if (warnings.dump(-1, ' ', true).size() < kMostWarningBytes)
          warnings.push_back(warning.substr(0, warning.find(' ', 300)));
      }
      if (job.dataset() != v1::RenderJob::DATASET_UNSPECIFIED) return dataset.add(*held);
      writer->write(*held, next);
    };
    const auto take = [&](v1::RenderResponse& response) {
      if (response.has_started()) {
        writer.emplace(names.emplace(options, cli::Input{.path = "model"}, job, response.started()), job,
                       [&](const std::filesystem::path& path, uint32_t, std::size_t, std::string_view bytes) {
                         files.add(to_utf8(path), bytes);
                       });
      } else if (response.has_frame()) {
        flush(response.frame().index());
        held = std::move(*response.mutable_frame());
        held->clear_parts();
      } else if (response.has_part() && held) {
        held->mutable_ids()->MergeFrom(response.part().ids());
        held->mutable_outputs(static_cast<int>(response.part().output()))
            ->mutable_data()
            ->append(response.part().data());
      }
    };
    render_job(context_, job, stream(take), [](AssetIntake&) {});
    flush(std::nullopt);
    dataset.finish();
    Response response = files.finish();
    if (!warnings.empty()) response.headers.emplace_back("Offstage-Warnings", warnings.dump(-1, ' ', true));
    return response;
  }

  Context& context_;
  CallRecord& record_;
  Exchange& exchange_;
  std::mutex mutex_;
  std::optional<Error> aborted_;
  Ticket ticket_;
  Lease body_{ticket_};
};

}  // namespace

void answer(Context& context, CallRecorder& recorder, const Access& access, Exchange& exchange) {
  CallRecord record(recorder, exchange.origin(), "job");
  const std::string target = exchange.target();
  const std::string path = target.substr(0, target.find('?'));
  Response response;
  try {
    if (const auto problem = web_page_problem(exchange.origin(), access))
      throw Refusal(403, Reason::kUnauthenticated, *problem);
    if (path != "/v1/render" && path != "/v1/inspect")
      throw Refusal(404, Reason::kInvalidJob, "there is no such path: POST to /v1/render or /v1/inspect");
    if (exchange.method() != "POST")
      throw Refusal(405, Reason::kInvalidJob, "the method must be POST, with a model or a job as the body");
    return count_job(context, record, [&] {
      Query query(target.substr(std::min(path.size() + 1, target.size())));
      Call(context, record, exchange).run(path == "/v1/render", query);
    });
  } catch (const Refusal& refusal) {
    response = failure(refusal, refusal.status);
  } catch (...) {
    const Error error = to_error(std::current_exception());
    response = failure(error, status_of(error.reason()));
  }
  response.headers.emplace_back("Offstage-Job-Id", record.id());
  exchange.respond(response);
}

}  // namespace offstage::server::http
