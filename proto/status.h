// Errors across a gRPC call, with their machine-readable reasons.
#pragma once

#include <exception>
#include <optional>

#include "common/error.h"

namespace grpc {
class Status;
}

namespace offstage {

grpc::Status to_status(const Error& error);

// Any exception as an Error: std::bad_alloc is kOutOfMemory, and one of another kind kInternal.
Error to_error(const std::exception_ptr& exception);

// From reason_name()'s spelling. A reason that this release does not know is kInternal.
Reason reason_named(std::string_view name);

// The error that a server reported. Nothing for a status that gRPC itself made, such as a failure to connect.
std::optional<Error> reported_error(const grpc::Status& status);

}  // namespace offstage
