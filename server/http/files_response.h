// The files that a job gives, gathered into one answer.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "common/memory_gate.h"
#include "server/http/exchange.h"
#include "server/load/admission.h"

namespace offstage::server::http {

class FilesResponse {
 public:
  // The files count against the ticket.
  FilesResponse(const Ticket& ticket, MemoryGate& memory) : lease_(ticket), memory_(memory) {}

  void add(std::string name, std::string_view bytes);

  // One file is itself, and any other number a ZIP.
  Response finish();

 private:
  Lease lease_;
  MemoryGate& memory_;
  std::vector<std::pair<std::string, std::string>> files_;
};

}  // namespace offstage::server::http
