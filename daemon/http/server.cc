#include "daemon/http/server.h"

#include <absl/strings/numbers.h>
#include <absl/strings/strip.h>
#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>
#include <list>
#include <thread>

#include "daemon/http/access.h"
#include "daemon/http/gzip.h"

namespace hindsight {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using boost::system::error_code;
using Tcp = asio::ip::tcp;

constexpr size_t kMostConnections = 128;
constexpr size_t kMostWaitingReports = 32;
constexpr size_t kMostHeaderBytes = 32 << 10;
constexpr size_t kMostUnsentBytes = 16 << 20;  // Beside the newest response.
constexpr Duration kRequestPatience = 30 * kSecond;
constexpr Duration kResponsePatience = 2 * kMinute;
constexpr Duration kLinger = 2 * kSecond;

struct Security {
  HttpSettings settings;
  std::optional<asio::ssl::context> tls;
};

class Connection;

// What the connections share. Only the I/O thread changes it.
struct Hub {
  HttpServer::Handler handler;
  bool loopback = false;
  std::shared_ptr<Security> security;
  std::list<Connection*> connections;  // From the one that has longest kept the server waiting.
  size_t waiting_reports = 0;

  asio::io_context io;
  asio::thread_pool scrape_lane{1};
  asio::thread_pool report_lane{2};
};

// Lives as long as an operation on it is pending.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(Hub& hub, Tcp::socket socket)
      : hub_(hub),
        socket_(std::move(socket)),
        deadline_(hub.io),
        place_(hub.connections.insert(hub.connections.end(), this)) {
    if (hub.security->tls) tls_.emplace(socket_, *hub.security->tls);
  }
  ~Connection() { Close(); }

  void Start() {
    if (!tls_) return Read();
    AwaitClient(kRequestPatience);
    tls_->async_handshake(asio::ssl::stream_base::server, Then(&Connection::Read));
  }

  void Close() {
    if (!socket_.is_open()) return;
    error_code ignored;
    socket_.close(ignored);
    hub_.connections.erase(place_);
  }

  bool awaits_answer() const { return awaits_answer_; }
  size_t unsent_bytes() const {
    return inflater_ ? inflater_->packed_bytes() : response_.body().size();
  }

 private:
  // One callback type for every operation, as each new type compiles Beast's templates again.
  struct Next {
    std::shared_ptr<Connection> self;
    void (Connection::*step)();
    void (Connection::*on_error)(error_code) = nullptr;

    void operator()(error_code error, size_t = 0) const {
      if (!self->socket_.is_open()) return;
      if (!error) return std::invoke(step, *self);
      if (on_error != nullptr) std::invoke(on_error, *self, error);
    }
  };
  Next Then(void (Connection::*step)(), void (Connection::*on_error)(error_code) = nullptr) {
    return {shared_from_this(), step, on_error};
  }
  void OnStream(const auto& operation) { tls_ ? operation(*tls_) : operation(socket_); }

  void AwaitClient(Duration patience) {
    hub_.connections.splice(hub_.connections.end(), hub_.connections, place_);
    deadline_.expires_after(patience);
    deadline_.async_wait([weak = weak_from_this()](error_code cancelled) {
      if (const auto self = weak.lock(); self && !cancelled) self->Close();
    });
  }

  void Read() {
    AwaitClient(kRequestPatience);
    parser_.emplace();
    parser_->header_limit(kMostHeaderBytes);
    OnStream([&](auto& stream) {
      http::async_read_header(stream, buffer_, *parser_,
                              Then(&Connection::Route, &Connection::RefuseUnreadable));
    });
  }

  void RefuseUnreadable(error_code error) {
    if (error == http::error::end_of_stream ||
        error.category() != make_error_code(http::error::bad_method).category()) {
      return;
    }
    keep_alive_ = false;
    if (error == http::error::header_limit || error == http::error::buffer_overflow) {
      return Write({431, "The request's headers are too large.\n"});
    }
    if (error == http::error::body_limit) return Write({413, "Requests take no body.\n"});
    Write({400, "This is not an HTTP request.\n"});
  }

  void Route() {
    const auto& header = parser_->get();
    keep_alive_ = header.keep_alive() && parser_->is_done();
    if (header.method() != http::verb::get && header.method() != http::verb::head) {
      return Write({.status = 405, .body = "Read only.\n", .headers = {{"Allow", "GET, HEAD"}}});
    }
    if (!parser_->is_done()) return Write({413, "Requests take no body.\n"});

    HttpRequest request = HttpRequest::For(std::string(header.target()));
    request.host = std::string(header[http::field::host]);
    request.authorization = std::string(header[http::field::authorization]);
    request.accepts_gzip = http::ext_list(header[http::field::accept_encoding]).exists("gzip");
    if (auto refusal = Refusal(request, hub_.security->settings, hub_.loopback)) {
      return Write(*std::move(refusal));
    }
    Answer(std::move(request));
  }

  void Answer(HttpRequest request) {
    const bool is_report = AudienceOf(request.path) == Audience::kPerson;
    if (is_report && hub_.waiting_reports >= kMostWaitingReports) {
      return Write({.status = 503, .body = "Busy.\n", .headers = {{"Retry-After", "1"}}});
    }
    hub_.waiting_reports += is_report;
    awaits_answer_ = true;
    deadline_.cancel();
    auto work = [self = shared_from_this(), request = std::move(request), is_report]() mutable {
      Hub& hub = self->hub_;
      HttpResponse response = hub.handler(request);
      if (request.accepts_gzip) response.Gzip();
      // `self` is moved, so that a connection is only ever destroyed on the I/O thread.
      asio::post(hub.io,
                 [self = std::move(self), answer = std::move(response), is_report]() mutable {
                   self->hub_.waiting_reports -= is_report;
                   self->awaits_answer_ = false;
                   if (self->socket_.is_open()) self->Write(std::move(answer));
                 });
    };
    asio::post(is_report ? hub_.report_lane : hub_.scrape_lane, std::move(work));
  }

  void Write(HttpResponse answer) {
    AwaitClient(kResponsePatience);
    DropSlowReaders();
    response_.result(answer.status);
    response_.keep_alive(keep_alive_);
    response_.set(http::field::content_type, answer.content_type);
    response_.set(http::field::cache_control, "no-store");
    response_.set("X-Content-Type-Options", "nosniff");
    for (const auto& [name, value] : answer.headers) response_.insert(name, value);
    response_.content_length(answer.plain_bytes.value_or(answer.body.size()));
    if (parser_->get().method() != http::verb::head) {
      if (answer.plain_bytes) {
        inflater_ = std::make_unique<Inflater>(std::move(answer.body));
      } else {
        response_.body() = std::move(answer.body);
      }
    }
    OnStream([&](auto& stream) { http::async_write(stream, response_, Then(&Connection::Sent)); });
  }

  void DropSlowReaders() {
    size_t unsent = 0;
    for (Connection* other : std::vector(hub_.connections.rbegin(), hub_.connections.rend())) {
      if (unsent > kMostUnsentBytes && other->unsent_bytes() > 0) other->Close();
      unsent += other->unsent_bytes();
    }
  }

  void Sent() {
    if (const std::string_view piece = inflater_ ? inflater_->Next() : ""; !piece.empty()) {
      return OnStream([&](auto& stream) {
        asio::async_write(stream, asio::buffer(piece.data(), piece.size()),
                          Then(&Connection::Sent));
      });
    }
    inflater_.reset();
    std::string().swap(response_.body());
    response_.clear();
    if (keep_alive_) return Read();
    AwaitClient(kLinger);
    if (tls_) return tls_->async_shutdown(Then(&Connection::Close));
    error_code ignored;
    socket_.shutdown(Tcp::socket::shutdown_send, ignored);
    Drain();
  }

  // Closing with input unread resets the connection, and the client would lose the response.
  void Drain() {
    buffer_.clear();
    socket_.async_read_some(buffer_.prepare(kMostHeaderBytes), Then(&Connection::Drain));
  }

  Hub& hub_;
  Tcp::socket socket_;
  std::shared_ptr<Security> owner_of_tls_ = hub_.security;
  std::optional<asio::ssl::stream<Tcp::socket&>> tls_;
  asio::steady_timer deadline_;
  std::list<Connection*>::iterator place_;
  boost::beast::flat_buffer buffer_{2 * kMostHeaderBytes};
  std::optional<http::request_parser<http::empty_body>> parser_;
  http::response<http::string_body> response_;
  std::unique_ptr<Inflater> inflater_;  // The body, where it follows `response_` in pieces.
  bool keep_alive_ = false;
  bool awaits_answer_ = false;
};

absl::StatusOr<std::shared_ptr<Security>> LoadSecurity(const HttpSettings& settings) {
  auto security = std::make_shared<Security>();
  security->settings = settings;
  if (settings.certificate_file.empty() && settings.key_file.empty()) return security;

  asio::ssl::context& tls = security->tls.emplace(asio::ssl::context::tls_server);
  SSL_CTX_set_min_proto_version(tls.native_handle(), TLS1_2_VERSION);
  // OpenSSL would otherwise ask the terminal for the password of an encrypted key.
  tls.set_password_callback([](size_t, auto) { return std::string(); });
  error_code error;
  if (tls.use_certificate_chain_file(settings.certificate_file, error)) {
    return absl::InvalidArgumentError(
        fmt::format("http.certificate_file: cannot read a PEM certificate from '{}': {}",
                    settings.certificate_file, error.message()));
  }
  if (tls.use_private_key_file(settings.key_file, asio::ssl::context::pem, error) ||
      SSL_CTX_check_private_key(tls.native_handle()) != 1) {
    return absl::InvalidArgumentError(fmt::format(
        "http.key_file: '{}' is not the certificate's key in unencrypted PEM", settings.key_file));
  }
  return security;
}

absl::StatusOr<Tcp::endpoint> ResolveListen(asio::io_context& io, const std::string& listen) {
  const size_t colon = listen.rfind(':');
  uint32_t port = 0;
  if (colon == std::string::npos || !absl::SimpleAtoi(listen.substr(colon + 1), &port) ||
      port > UINT16_MAX) {
    return absl::InvalidArgumentError(
        fmt::format("listen: '{}' is not HOST:PORT, such as 127.0.0.1:9787", listen));
  }
  const std::string host(absl::StripSuffix(absl::StripPrefix(listen.substr(0, colon), "["), "]"));
  if (host.empty()) return Tcp::endpoint(Tcp::v4(), port);
  error_code error;
  const auto found = Tcp::resolver(io).resolve(host, "", Tcp::resolver::flags{}, error);
  if (error)
    return absl::InvalidArgumentError(fmt::format("listen: {}: {}", host, error.message()));
  const auto v4 = std::find_if(found.begin(), found.end(), [](const auto& entry) {
    return entry.endpoint().address().is_v4();
  });
  return Tcp::endpoint((v4 == found.end() ? found.begin() : v4)->endpoint().address(), port);
}

class AsioServer : public HttpServer {
 public:
  ~AsioServer() override {
    hub_.io.stop();
    if (thread_.joinable()) thread_.join();
    for (asio::thread_pool* lane : {&hub_.scrape_lane, &hub_.report_lane}) {
      lane->stop();
      lane->join();
    }
  }

  absl::Status Listen(const std::string& listen, const HttpSettings& settings, Handler handler) {
    ASSIGN_OR_RETURN(const Tcp::endpoint endpoint, ResolveListen(hub_.io, listen));
    ASSIGN_OR_RETURN(hub_.security, LoadSecurity(settings));
    hub_.handler = std::move(handler);
    hub_.loopback = endpoint.address().is_loopback();
    error_code error;
    if (acceptor_.open(endpoint.protocol(), error) ||
        acceptor_.set_option(Tcp::acceptor::reuse_address(true), error) ||
        acceptor_.bind(endpoint, error) || acceptor_.listen(SOMAXCONN, error)) {
      const bool taken = error == asio::error::address_in_use;
      return absl::UnavailableError(
          fmt::format("cannot listen on {}: {}{}", listen, error.message(),
                      taken ? ". Is another hindsight running? Stop it, or change `listen`" : ""));
    }
    const std::string host = endpoint.address().to_string();
    url_ = fmt::format("http{}://{}:{}", hub_.security->tls ? "s" : "",
                       endpoint.address().is_v6() ? '[' + host + ']' : host,
                       acceptor_.local_endpoint().port());
    WarnOfExposure(*hub_.security);
    Accept();
    thread_ = std::thread([this] { hub_.io.run(); });
    return absl::OkStatus();
  }

  absl::StatusOr<std::function<void()>> Prepare(const HttpSettings& settings) override {
    ASSIGN_OR_RETURN(const std::shared_ptr<Security> security, LoadSecurity(settings));
    return [this, security] {
      WarnOfExposure(*security);
      asio::post(hub_.io, [this, security] { hub_.security = security; });
    };
  }

  std::string url() const override { return url_; }

 private:
  void WarnOfExposure(const Security& security) const {
    if (hub_.loopback) return;
    if (HasAuthentication(security.settings)) {
      if (!security.tls) spdlog::warn("without http.certificate_file, credentials travel in clear");
    } else if (!security.settings.expose_without_authentication) {
      spdlog::info("beyond loopback with no authentication, only /metrics and the probes are open");
    }
  }

  void Accept() {
    acceptor_.async_accept([this](error_code error, Tcp::socket socket) {
      if (error || hub_.connections.size() >= kMostConnections) MakeRoom();
      if (error) {  // Out of descriptors, most likely.
        pause_.expires_after(Duration(100));
        return pause_.async_wait([this](error_code) { Accept(); });
      }
      socket.set_option(Tcp::no_delay(true), error);
      std::make_shared<Connection>(hub_, std::move(socket))->Start();
      Accept();
    });
  }

  void MakeRoom() {
    if (hub_.connections.empty()) return;
    const auto stalest = std::ranges::find(hub_.connections, false, &Connection::awaits_answer);
    (stalest == hub_.connections.end() ? hub_.connections.front() : *stalest)->Close();
  }

  Hub hub_;
  Tcp::acceptor acceptor_{hub_.io};
  asio::steady_timer pause_{hub_.io};
  std::string url_;
  std::thread thread_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<HttpServer>> HttpServer::Start(const std::string& listen,
                                                              const HttpSettings& settings,
                                                              Handler handler) {
  auto server = std::make_unique<AsioServer>();
  RETURN_IF_ERROR(server->Listen(listen, settings, std::move(handler)));
  return server;
}

}  // namespace hindsight
