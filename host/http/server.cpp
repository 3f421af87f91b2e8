#include "plugboard/http/server.hpp"

#include <map>

#include <fmt/core.h>

#include "plugboard/http/guard.hpp"
#include "plugboard/http/metrics.hpp"
#include "plugboard/http/origins.hpp"
#include "plugboard/http/session.hpp"
#include "plugboard/process/name_lookup.hpp"
#include "plugboard/process/sockets.hpp"

namespace plugboard::http {
namespace {

using namespace std::chrono_literals;
using boost::asio::ip::tcp;
using boost::system::error_code;

constexpr auto kLastResponses = 1s;
constexpr auto kAcceptAgain = 50ms;
// Connections over the limit that are told so. Any more are simply closed.
constexpr std::size_t kMaxTurnedAway = 256;

Result<tcp::endpoint> resolve(EventLoop& loop, const ServerOptions& options) {
  error_code error;
  const std::string host = options.host == "localhost" ? "127.0.0.1" : options.host;
  const auto address = boost::asio::ip::make_address(host, error);
  if (!error) return tcp::endpoint(address, options.port);
  process::prepare_for_name_lookup();
  const auto found = tcp::resolver(loop).resolve(host, std::to_string(options.port), error);
  if (!error) return found.begin()->endpoint();
  return Failure{FailureKind::bad_request, "unknown_host",
                 fmt::format("cannot listen on {}: {}", host, error.message())};
}

}  // namespace

struct Server::State : std::enable_shared_from_this<State> {
  State(EventLoop& loop, ServerOptions settings)
      : options(std::make_shared<const ServerOptions>(std::move(settings))), acceptor(loop), timer(loop) {}

  void accept() { acceptor.async_accept(while_alive(weak_from_this(), &State::on_accepted)); }

  void on_accepted(error_code error, Socket socket) {
    if (!acceptor.is_open()) return;
    // Out of descriptors, most likely. The connection waits in the backlog meanwhile.
    if (error) return timer.start(kAcceptAgain, while_alive(weak_from_this(), &State::accept));
    accept();
    admit(std::move(socket));
  }

  void handle(Request request, const std::shared_ptr<Responder>& responder) const {
    if (is_preflight(request) && !guard->allowed_origin_of(request).empty())
      return responder->respond(answer_to_preflight(request));
    router.handle(std::move(request), responder);
  }

  void admit(Socket socket) {
    std::optional<Response> turn_away;
    if (sessions.size() >= options->max_connections + kMaxTurnedAway) return;
    if (sessions.size() >= options->max_connections) {
      turn_away = error_response(
          refusal(FailureKind::busy, "too_many_connections",
                  fmt::format("the limit of connections (max-connections) is {}", options->max_connections)));
    }
    auto session = Session::start(std::move(socket), options, service, std::move(turn_away),
                                  while_alive(weak_from_this(), &State::forget));
    sessions.emplace(session.get(), session);
  }

  void forget(const Session* session) {
    sessions.erase(session);
    if (sessions.empty() && on_closed) std::exchange(on_closed, nullptr)();
  }

  void close_all() {
    for (const auto& [key, session] : sessions) session->close();
  }

  std::shared_ptr<const ServerOptions> options;
  std::shared_ptr<Service> service;
  std::shared_ptr<Guard> guard;
  Router router;
  std::shared_ptr<Metrics> metrics;
  boost::asio::basic_socket_acceptor<tcp, EventLoop::executor_type> acceptor;
  tcp::endpoint endpoint;
  process::Timer timer;
  std::map<const Session*, std::shared_ptr<Session>> sessions;
  std::function<void()> on_closed;
};

std::shared_ptr<Metrics> metrics_of(const Server& server) { return server.state_->metrics; }

Result<std::unique_ptr<Server>> Server::start(runtime::Host& host, ServerOptions options) {
  auto server = start(host.loop(), std::move(options));
  if (!server) return server;
  State& state = *(*server)->state_;
  state.metrics = std::make_shared<Metrics>([&state] { return state.sessions.size(); });
  mount_metered_api(state.router, host, "", state.metrics);
  state.guard->has_health_route = true;
  return server;
}

Result<std::unique_ptr<Server>> Server::start(EventLoop& loop, ServerOptions options) {
  const auto endpoint = resolve(loop, options);
  if (!endpoint) return endpoint.failure();
  const bool is_public = !endpoint->address().is_loopback();
  if (is_public && options.token.empty()) {
    return Failure{
        FailureKind::unauthorized, "token_needed",
        fmt::format("{} is not a loopback address, so a token is needed: whoever reaches the API can make an "
                    "agent run commands. Set PLUGBOARD_TOKEN or pass --token",
                    options.host)};
  }
  const auto guard = std::make_shared<Guard>(Guard{options.token, options.allowed_hosts, is_public});
  guard->path_secret = options.path_secret;
  guard->allowed_hosts.push_back(options.host);
  for (const std::string& written : options.allowed_origins) {
    auto origin = read_origin(written);
    if (!origin) return origin.failure();
    guard->allowed_origins.push_back(std::move(*origin));
  }

  auto state = std::make_shared<State>(loop, std::move(options));
  try {
    state->acceptor = {loop, *endpoint, process::listener_needs_address_reuse()};
  } catch (const boost::system::system_error& error) {
    // Each system has words of its own for that.
    const bool is_taken = error.code() == boost::asio::error::address_in_use;
    return Failure{FailureKind::wrong_state, "cannot_listen",
                   fmt::format("cannot listen on {} port {}: {}", state->options->host, endpoint->port(),
                               is_taken ? "Address already in use" : error.code().message())};
  }
  state->endpoint = state->acceptor.local_endpoint();
  state->guard = guard;
  state->service =
      std::make_shared<Service>(Service{[guard](const Request& request) { return guard->screen(request); },
                                        while_alive(std::weak_ptr(state), &State::handle),
                                        [guard](const Request& request) { return guard->allowed_origin_of(request); }});
  state->accept();
  return std::make_unique<Server>(std::move(state));
}

Server::Server(std::shared_ptr<State> state) : state_(std::move(state)) {}

Server::~Server() {
  state_->acceptor.close();
  state_->close_all();
}

Router& Server::router() { return state_->router; }

std::uint16_t Server::port() const { return state_->endpoint.port(); }

std::string Server::url() const {
  const auto address = state_->endpoint.address();
  return fmt::format("http://{}:{}", address.is_v6() ? '[' + address.to_string() + ']' : address.to_string(), port());
}

void Server::close(std::function<void()> on_closed) {
  state_->acceptor.close();
  state_->timer.start(kLastResponses, while_alive(std::weak_ptr(state_), &State::close_all));
  if (state_->sessions.empty()) return process::post(state_->acceptor.get_executor().context(), std::move(on_closed));
  state_->on_closed = std::move(on_closed);
  for (const auto& [key, session] : state_->sessions) session->finish();
}

}  // namespace plugboard::http
