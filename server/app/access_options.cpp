#include "server/app/access_options.h"

#include <charconv>

#include "common/files.h"

namespace offstage::server {
namespace {

constexpr uint32_t kMaxKeepaliveSeconds = 24 * 3600;

bool is_loopback(const std::string& host) {
  return host == "localhost" || host == "[::1]" ||
         (host.starts_with("127.") && host.find_first_not_of("0123456789.") == std::string::npos);
}

Address parse_address(const std::string& option, const std::string& text) {
  Address address;
  const std::size_t colon = text.rfind(':');
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data() + (colon + 1), end, address.port);
  if (colon == std::string::npos || colon == 0 || stop != end || error != std::errc()) {
    throw CLI::ValidationError(option, "\"" + text + "\" is not HOST:PORT, such as 127.0.0.1:50051");
  }
  address.host = text.substr(0, colon);
  return address;
}

void check_address(const Access& access, const char* option, const Address& address) {
  if (is_loopback(address.host) || access.insecure) return;
  const bool encrypted = !access.certificate.empty();
  const bool authenticated = access.authenticates();
  if (encrypted && authenticated) return;
  const std::string lack = encrypted       ? "not authenticated; give --token-file or --tls-client-ca"
                           : authenticated ? "not encrypted; give --tls-cert and --tls-key"
                                           : "neither encrypted nor authenticated; give --tls-cert and --tls-key "
                                             "with --token-file or --tls-client-ca";
  throw CLI::ValidationError(option, "other machines can reach " + address.host + ", and calls would be " + lack +
                                         ", or add --insecure to allow that");
}

}  // namespace

void add_access_options(CLI::App& app, Access& access) {
  const auto address = [&](const char* name, auto& value, const char* help) {
    const auto set = [name, &value](const std::string& text) { value = parse_address(name, text); };
    return app.add_option_function<std::string>(name, set, help)->type_name("HOST:PORT");
  };
  const auto file = [&](const char* name, std::filesystem::path& path, const char* help) {
    const auto set = [name, &path](const std::string& text) {
      // As an unset variable gives. It must not pass for the option's absence, which would open the server.
      if (text.empty()) throw CLI::ValidationError(name, "the file's name is empty");
      path = path_from_utf8(text);
    };
    return app.add_option_function<std::string>(name, set, help)->type_name("FILE");
  };

  address("--listen", access.listen, "Port 0 picks a free one")->default_str(access.listen.text());
  address("--http", access.http, "Also take jobs by HTTP here, with the same TLS and token");
  CLI::Option* certificate =
      file("--tls-cert", access.certificate, "Serve TLS with this PEM certificate and its chain");
  certificate->needs(file("--tls-key", access.key, "Its private key")->needs(certificate));
  file("--tls-client-ca", access.client_ca, "Admit only clients whose certificate one of these signed")
      ->needs(certificate);
  file("--token-file", access.token_file, "Admit only calls that bear this token");
  app.add_flag("--print-token", access.print_token, "Print the token before the address; with no file, make one up");
  app.add_flag("--insecure", access.insecure,
               "Allow a host other than loopback without both TLS and a token or client certificates");
  address("--health-listen", access.health, "Also serve gRPC health checks here, without TLS");
  address("--metrics-listen", access.metrics, "Serve Prometheus metrics here, by plain HTTP");
  app.add_option_function<uint32_t>(
         "--keepalive", [&access](uint32_t given) { access.keepalive = std::chrono::seconds(given); },
         "Between pings to a silent client, and for its answer; 0 is never")
      ->type_name("SECONDS")
      ->default_str(std::to_string(access.keepalive.count()))
      ->check(CLI::Range(0U, kMaxKeepaliveSeconds).description(""))
      ->take_last();
}

void check_exposure(const Access& access) {
  check_address(access, "--listen", access.listen);
  if (access.http) check_address(access, "--http", *access.http);
}

}  // namespace offstage::server
