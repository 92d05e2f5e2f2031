#include <fmt/format.h>

#include <utility>  // Boost 1.74 uses it without including it.
//
#include <array>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/read.hpp>
#include <boost/asio/write.hpp>
#include <mutex>
#include <stdexcept>
#include <tuple>

#include "server/http/port.h"
#include "server/http/query.h"
#include "server/http/web_pages.h"
#include "tests/fuzz/targets.h"

namespace offstage::test {
namespace {

namespace asio = boost::asio;
namespace http = server::http;

// The server's port on loopback. It answers 200 where the server would go on to draw.
class Listener {
 public:
  std::string ask(std::string_view request) {
    asio::io_context io;
    asio::ip::tcp::socket socket(io);
    socket.connect({asio::ip::address_v4::loopback(), port_.number()});
    boost::system::error_code ended;
    asio::write(socket, asio::buffer(request), ended);
    std::ignore = socket.shutdown(asio::socket_base::shutdown_send, ended);
    std::string answer;
    asio::read(socket, asio::dynamic_buffer(answer), ended);
    const std::lock_guard lock(mutex_);
    if (fault_) std::rethrow_exception(std::exchange(fault_, nullptr));
    return answer;
  }

 private:
  bool takes(http::Exchange& exchange) const {
    if (http::web_page_problem(exchange.origin(), access_)) return false;
    const std::string target = exchange.target();
    http::Query query(target.substr(std::min(target.find('?'), target.size() - 1) + 1));
    std::string body;
    exchange.read_body([&](std::string_view more) { body += more; });
    const v1::RenderJob job = query.job_for(std::move(body), exchange.origin().header("content-type").value_or(""));
    return kJobTarget.run(job.SerializeAsString());
  }

  void answer(http::Exchange& exchange) try {
    exchange.respond({.status = takes(exchange) ? 200U : 400U});
  } catch (const Error&) {
    exchange.respond({.status = 400});
  } catch (...) {
    const std::lock_guard lock(mutex_);
    fault_ = std::current_exception();
  }

  const server::Access access_{.http = server::Address{"127.0.0.1", 0}};
  std::mutex mutex_;
  std::exception_ptr fault_;
  http::Port port_{access_, std::chrono::seconds(0), [this](http::Exchange& exchange) { answer(exchange); }};
};

bool run(std::string_view input) {
  static Listener listener;
  const std::string answer = listener.ask(input);
  if (!answer.empty() && !answer.starts_with("HTTP/1.1 ")) throw std::logic_error("the answer is not HTTP: " + answer);
  return answer.find("HTTP/1.1 200") != std::string::npos;
}

std::string post(std::string_view query, std::string_view headers, std::string_view body) {
  return fmt::format("POST /v1/render?{} HTTP/1.1\r\nHost: localhost:80\r\n{}Content-Length: {}\r\n\r\n{}", query,
                     headers, body.size(), body);
}

std::vector<std::string> seeds() {
  return {post("size=64x48&background=%23102030&outputs=color,depth&name=a+b.obj", "Expect: 100-continue\r\n", "v 0"),
          post("turntable=3&format=webp&msaa=1", "Origin: http://localhost:80\r\nSec-Fetch-Site: same-origin\r\n",
               R"({"asset": {}})"),
          post("exposure=1", "Content-Type: application/json\r\n",
               R"({"objects": [{"shape": "BOX", "transform": {"euler": [0, 25, 0]}}], "camera": {"fov": 40}})"),
          "POST /v1/render?quality=high HTTP/1.1\r\nHost: [::1]\r\nTransfer-Encoding: chunked\r\n\r\n"
          "3;a=b\r\nOFF\r\n2\r\n 0\r\n0\r\nTrailer: c\r\n\r\n"};
}

// Half of the changes add one of the command's options, which changed bytes would seldom spell.
std::string mutate(std::string input, Random& random) {
  static const std::vector<std::string> kNames = [] {
    cli::JobOptions options;
    std::vector<std::string> names{"format", "outputs", "name"};
    for (const cli::OptionGroup& group : options.picture_options()) {
      for (const cli::Option& option : group.options)
        names.push_back(option.names.substr(option.names.rfind("--") + 2));
    }
    return names;
  }();
  constexpr std::array kValues{"",    "0",   "1",     "-1",    "1e39",    "nan",     "4294967296", "0,0,0", "1,2,3,4",
                               "1,2", "1x1", "0x0",   "a=1",   "on",      "all",     "%FF",        "%00",   "%",
                               "0:1", "png", "id,id", "%23ff", "1:2:3:4", "0,1,0,1", "studio",     ","};
  const std::size_t query = input.find('?');
  if (query == std::string::npos || random() % 2 == 0) return mutate_bytes(std::move(input), random);
  const std::string& name = pick(kNames, random);
  return input.insert(query + 1, fmt::format("{}={}&", name, pick(kValues, random)));
}

}  // namespace

const Target kHttpTarget{run, seeds, mutate};

}  // namespace offstage::test
