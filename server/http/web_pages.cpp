#include "server/http/web_pages.h"

#include <fmt/format.h>

#include "client/cli/values.h"

namespace offstage::server::http {

// A browser says which page a request comes from. A page that has pointed its own name at this machine passes for one
// of the same origin, but its requests then bear that name.
std::optional<std::string> web_page_problem(const Origin& origin, const Access& access) {
  const std::string host = cli::lower_case(origin.header("host").value_or(""));
  const std::string name = host.substr(0, host.starts_with('[') ? host.find(']') + 1 : host.find(':'));
  const bool by_address =
      name == "localhost" || name.starts_with('[') || name.find_first_not_of("0123456789.") == std::string::npos;
  const std::optional<std::string> page = origin.header("origin");
  const std::string site = origin.header("sec-fetch-site").value_or("none");
  const std::string own = (access.certificate.empty() ? "http://" : "https://") + host;
  if ((page && (cli::lower_case(*page) != own || !by_address)) || (site != "none" && site != "same-origin"))
    return "the request comes from a web page, which may not drive this server";
  if (!by_address && !access.authenticates() && !access.insecure)
    return fmt::format("the request is for the host {:?}, but a server with no token answers only to its address",
                       name);
  return std::nullopt;
}

}  // namespace offstage::server::http
