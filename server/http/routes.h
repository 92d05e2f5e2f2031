// POST /v1/render and /v1/inspect.
#pragma once

#include "server/context.h"
#include "server/http/exchange.h"
#include "server/rpc/access.h"

namespace offstage::server::http {

// Answers, whatever happens.
void answer(Context& context, CallRecorder& recorder, const Access& access, Exchange& exchange);

}  // namespace offstage::server::http
