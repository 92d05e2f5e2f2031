#include "renderer/sandbox/serve.h"

#include <cstdlib>

#include "renderer/sandbox/process.h"
#include "renderer/sandbox/protocol.h"

namespace offstage::sandbox {
namespace {

void answer(Channel& channel, const Request& request, const import::OwnReader& own) {
  switch (request.kind) {
    case Request::Kind::kModel:
      return send_answer(channel, import::import_model(request.name, request.files, request.options, own));
    case Request::Kind::kEnvironment:
      return send_answer(channel, import::import_environment(request.files.begin()->second, request.options.limits));
    case Request::Kind::kPicture:
      return send_answer(channel, import::import_picture(request.files.begin()->second, request.options.limits));
    case Request::Kind::kTexture:
      return send_answer(channel, import::import_texture(request.files.begin()->second, request.level, request.srgb));
  }
}

void serve(Channel& channel, const import::OwnReader& own) try {
  receive_request(channel, [&](const Request& request) { answer(channel, request, own); });
} catch (const Error& error) {
  if (error.reason() == Reason::kOutOfMemory) std::_Exit(kOutOfMemoryStatus);
  send_answer(channel, error);
}

}  // namespace

int serve_imports(const import::OwnReader& own) {
  return run_decoder([&](Channel& channel) { serve(channel, own); });
}

}  // namespace offstage::sandbox
