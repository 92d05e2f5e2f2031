#include "server/http/query.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "client/cli/output_kinds.h"
#include "client/cli/values.h"
#include "client/lib/json.h"
#include "proto/job_names.h"
#include "proto/utf8.h"
#include "renderer/import/names.h"
#include "renderer/import/text.h"

namespace offstage::server::http {
namespace {

[[noreturn]] void refuse(const std::string& problem) { throw Error(Reason::kInvalidJob, problem); }

std::string decoded(std::string text) {
  std::ranges::replace(text, '+', ' ');
  text = import::percent_decode(text);
  if (valid_utf8(text) != text) refuse("the query is not UTF-8");
  return text;
}

bool has_member(std::string_view json, std::string_view quoted) {
  for (std::size_t at = json.find(quoted); at != std::string_view::npos; at = json.find(quoted, at + 1)) {
    const std::size_t next = json.find_first_not_of(" \t\r\n", at + quoted.size());
    if (next != std::string_view::npos && json[next] == ':') return true;
  }
  return false;
}

// A glTF is JSON too, and curl calls every body a form. Only a decoder may parse a model.
bool is_job(std::string_view body, std::string_view content_type) {
  const std::string_view text = import::trim(body.substr(body.starts_with("\xEF\xBB\xBF") ? 3 : 0));
  if (content_type.starts_with("model/") || !(text.starts_with('{') || content_type.starts_with("application/json")))
    return false;
  return has_member(text, R"("objects")") || !has_member(text, R"("asset")");
}

void take(const cli::Option& option, const std::string& value) {
  if (!option.value.empty()) return option.take(value);
  if (value.empty() || cli::parse_choice(value, "true|false|1|0|on|off") % 2 == 0) option.take("");
}

}  // namespace

Query::Query(std::string_view text) {
  std::vector<cli::Option> known = output_.format_options();
  for (const cli::OptionGroup& group : options_.picture_options())
    known.insert(known.end(), group.options.begin(), group.options.end());
  for (const cli::Option& option : options_.output_options()) known.push_back(option);
  std::erase_if(known, [](const cli::Option& option) { return option.value == "FILE" || option.value == "DIR"; });
  known.push_back({"--name", "NAME", "", [this](const std::string& name) { name_ = name.empty() ? name_ : name; }});

  for (const std::string& pair : cli::split(text, '&')) {
    if (pair.empty()) continue;
    const std::size_t mark = std::min(pair.find('='), pair.size());
    std::string name = decoded(pair.substr(0, mark));
    std::ranges::replace(name, '_', '-');
    const auto option = std::ranges::find_if(known, [&](const cli::Option& each) {
      return std::ranges::count(cli::split(each.names, ','), "--" + name) > 0;
    });
    if (option == known.end()) {
      refuse(
          fmt::format("{:?} is not an option here: the query takes those of \"offstage render\" that decide the "
                      "picture and name no file",
                      name));
    }
    within(name, [&] { take(*option, decoded(pair.substr(std::min(mark + 1, pair.size())))); });
  }
}

v1::RenderJob Query::job_for(std::string body, std::string_view content_type) {
  if (body.empty()) refuse("the body is empty, but must be a model, a ZIP or a job");
  if (content_type.starts_with("multipart/"))
    refuse("the body is a form, but must be the file itself, as curl's --data-binary sends it");
  v1::RenderJob job;
  if (is_job(body, content_type)) {
    client::parse_json(body, job);
  } else {
    job.add_objects()->set_model(name_);
    (*job.mutable_assets())[name_].set_data(std::move(body));
  }
  job = options_.changed(std::move(job));
  for_each_name(job, [&](AssetKind kind, const std::string& field, const std::string& name) {
    if (job.assets().contains(name)) return;
    const std::string other = kind == AssetKind::kEnvironment
                                  ? fmt::format(", or choose from {}", fmt::join(kBuiltInEnvironments, ", "))
                                  : "";
    throw Error(
        Reason::kMissingAsset,
        fmt::format("{} is {:?}, but the server opens no paths: send a job that has the file among its assets{}", field,
                    name, other));
  });

  // With no format in the query, a job's outputs keep their own.
  if (output_.format.empty()) {
    cli::settle_outputs(job, output_);
    const auto color = std::ranges::find(job.outputs(), v1::Output::COLOR, &v1::Output::kind);
    output_.format = cli::name_of((color != job.outputs().end() ? *color : job.outputs(0)).format());
  }
  output_.pattern = "frame." + output_.format;
  output_.piped = job.outputs_size() <= 1;
  cli::settle_outputs(job, output_);
  return job;
}

}  // namespace offstage::server::http
