// offstage-decoder: the only program that reads what strangers upload. The server starts it.
#include <cstdlib>

#include "renderer/import/import.h"
#include "renderer/sandbox/process.h"
#include "renderer/sandbox/protocol.h"

namespace offstage::sandbox {
namespace {

void answer(Channel& channel, const Request& request) {
  switch (request.kind) {
    case Request::Kind::kModel:
      return send_answer(channel, import::import_model(request.name, request.files, request.options));
    case Request::Kind::kEnvironment:
      return send_answer(channel, import::import_environment(request.files.begin()->second, request.options.limits));
    case Request::Kind::kTexture:
      return send_answer(channel, import::import_texture(request.files.begin()->second, request.level, request.srgb));
  }
}

void serve(Channel& channel) try {
  receive_request(channel, [&](const Request& request) { answer(channel, request); });
} catch (const Error& error) {
  if (error.reason() == Reason::kOutOfMemory) std::_Exit(kOutOfMemoryStatus);
  send_answer(channel, error);
}

}  // namespace
}  // namespace offstage::sandbox

int main() { return offstage::sandbox::run_decoder(offstage::sandbox::serve); }
