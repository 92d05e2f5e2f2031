#include "server/http/files_response.h"

#include <fmt/format.h>
#include <zip.h>

#include <map>
#include <memory>

namespace offstage::server::http {
namespace {

std::string media_type(const std::string& name) {
  static const std::map<std::string, std::string> kTypes{
      {"exr", "image/x-exr"}, {"gif", "image/gif"}, {"jpg", "image/jpeg"},  {"jpeg", "image/jpeg"},
      {"mp4", "video/mp4"},   {"png", "image/png"}, {"webm", "video/webm"}, {"webp", "image/webp"}};
  const auto found = kTypes.find(name.substr(name.rfind('.') + 1));
  return found != kTypes.end() ? found->second : "application/octet-stream";
}

// Stored, since pictures are packed already.
std::string zipped(const std::vector<std::pair<std::string, std::string>>& files) {
  const std::unique_ptr<zip_source_t, decltype(&zip_source_free)> memory(
      zip_source_buffer_create(nullptr, 0, 0, nullptr), zip_source_free);
  std::unique_ptr<zip_t, decltype(&zip_discard)> archive(zip_open_from_source(memory.get(), ZIP_TRUNCATE, nullptr),
                                                         zip_discard);
  if (!archive) throw std::bad_alloc();
  zip_source_keep(memory.get());
  for (const auto& [name, bytes] : files) {
    zip_source_t* source = zip_source_buffer(archive.get(), bytes.data(), bytes.size(), 0);
    const zip_int64_t index = zip_file_add(archive.get(), name.c_str(), source, ZIP_FL_ENC_UTF_8);
    if (index < 0) {
      zip_source_free(source);
      throw Error(Reason::kInvalidJob,
                  fmt::format("the file {:?} cannot go into the answer: {}", name, zip_strerror(archive.get())));
    }
    zip_set_file_compression(archive.get(), index, ZIP_CM_STORE, 0);
  }
  if (zip_close(archive.get()) != 0) throw std::bad_alloc();
  std::ignore = archive.release();
  zip_stat_t whole{};
  if (files.empty() || zip_source_stat(memory.get(), &whole) != 0 || zip_source_open(memory.get()) != 0) {
    throw Error(Reason::kInvalidJob, "the job gives no file");
  }
  std::string bytes(whole.size, '\0');
  zip_source_read(memory.get(), bytes.data(), bytes.size());
  return bytes;
}

}  // namespace

void FilesResponse::add(std::string name, std::string_view bytes) {
  // A ZIP takes two more copies.
  const uint64_t held = (files_.empty() ? 1 : 3) * bytes.size();
  lease_.add(held);
  memory_.require(held, "the answer");
  files_.emplace_back(std::move(name), bytes);
}

Response FilesResponse::finish() {
  if (files_.size() != 1) return {.headers = {{"Content-Type", "application/zip"}}, .body = zipped(files_)};
  return {.headers = {{"Content-Type", media_type(files_.front().first)}}, .body = std::move(files_.front().second)};
}

}  // namespace offstage::server::http
