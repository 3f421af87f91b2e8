#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "plugboard/conformance/rules/mcp/audit.hpp"

// The part of the Audit that takes a server's notifications.
namespace plugboard::conformance::mcp {
namespace {

using wire::JsonView;

bool tells_of_change(std::string_view method) {
  return method.ends_with("/list_changed") || method == spec::kResourceUpdated;
}

// Whether a subscription's filter asks for this notification.
bool asks_for(JsonView filter, const Message& notification) {
  for (const std::string list : {"tools", "prompts", "resources"}) {
    if (notification.method.equals(fmt::format("notifications/{}/list_changed", list)))
      return filter[list + "ListChanged"].is_true();
  }
  // An update may be of a part of the resource.
  const std::string uri = notification.params["uri"].string();
  return notification.method.equals(spec::kResourceUpdated) &&
         std::ranges::any_of(filter["resourceSubscriptions"].elements(),
                             [&](JsonView each) { return uri.starts_with(each.string()); });
}

}  // namespace

void Audit::on_notification(Probe& server, const Message& notification) {
  const Audited audited{server, notification, revision_in(server)};
  const std::string method = notification.method.string();
  heard_.insert(method);
  audited.check_shape(method + " params", notification.params);
  if (method == spec::kProgress) return audit_progress(audited);
  if (method == spec::kLogMessage) return audit_log(audited);
  if (tells_of_change(method)) audit_change(audited);
  if (!audited.is_modern()) return;
  if (method != spec::kCancelled) return audit_subscription(audited);
  const auto cancelled = requests_.find(key_of_id(notification.params["requestId"]));
  if (cancelled == requests_.end() || !cancelled->second.sent->method.equals(spec::kListen))
    audited.observe(findings::kModernRequest, "it cancelled something that is no subscription", notification.params);
}

void Audit::audit_progress(const Audited& notification) {
  notification.subject.saw(occasions::kProgress);
  const auto [token, progress] = notification.message.params.pick(spec::meta::kProgressToken, "progress");
  if (!token.has_value()) return;
  const auto found = by_token_.find(key_of_id(token));
  if (found == by_token_.end()) {
    return notification.observe(findings::kProgress,
                                fmt::format("its progress has the token {}, which no request had", describe(token)),
                                token, signs::kUnknownToken);
  }
  Request& request = *found->second;
  request.latest = &notification.message;
  if (request.is_cancelled) return;
  const JsonView name = request.sent->params["name"];
  const std::string subject = describe(name.present() ? name : request.sent->method);
  if (request.is_answered)
    return notification.observe(findings::kProgress, fmt::format("progress of {} came after its response", subject),
                                token, signs::kAfterResponse);
  const std::optional<double> earlier = std::exchange(request.progress, progress.number());
  if (earlier && request.progress && *request.progress <= *earlier) {
    notification.observe(findings::kProgress,
                         fmt::format("the progress of {} went from {} to {}", subject, *earlier, *request.progress),
                         progress);
  }
}

void Audit::audit_log(const Audited& notification) const {
  // The Python SDK logs bad input in this way, which is all that it does about it.
  if (notification.subject.is_provoked()) return;
  if (server_capabilities_.present() && !server_capabilities_["logging"].is_object())
    notification.observe(findings::kExtrasDeclared, R"(it sent a log message, but does not declare "logging")",
                         notification.message.method);
  const bool was_asked = std::ranges::any_of(requests_, [](const auto& entry) {
    return !entry.second.is_answered && entry.second.sent->params["_meta"][spec::meta::kLogLevel].present();
  });
  if (!was_asked)
    notification.observe(findings::kUnaskedLog, "it sent a log message, though no open request has a logLevel",
                         notification.message.method);
}

void Audit::audit_change(const Audited& notification) const {
  notification.subject.saw(occasions::kChange);
  const std::string method = notification.message.method.string();
  // The method is notifications/FEATURE/list_changed, or notifications/resources/updated.
  const std::string_view rest = std::string_view(method).substr(method.find('/') + 1);
  const std::string_view feature = rest.substr(0, rest.find('/'));
  const std::string_view flag = rest.ends_with("updated") ? "subscribe" : "listChanged";
  if (!server_capabilities_.present() || server_capabilities_[feature][flag].is_true()) return;
  notification.observe(findings::kExtrasDeclared,
                       fmt::format(R"(it sent {}, but does not declare "{}.{}")", wire::quote(method),
                                   wire::printable(feature, 40), flag),
                       notification.message.method);
}

void Audit::audit_subscription(const Audited& notification) {
  const Message& message = notification.message;
  const std::string method = message.method.string();
  const JsonView tag = message.params["_meta"][spec::meta::kSubscription];
  const bool is_change = tells_of_change(method);
  if (!is_change && method != spec::kAcknowledged) return;
  const auto wrong = [&](std::string_view problem) {
    notification.observe(findings::kUnaskedChange, fmt::format("it sent {} {}", wire::quote(method), problem),
                         tag.present() ? tag : message.method);
  };
  const auto found = requests_.find(key_of_id(tag));
  if (found == requests_.end() || !found->second.sent->method.equals(spec::kListen))
    return wrong(tag.present() ? "with a subscriptionId that is no subscription's" : "with no subscriptionId");
  Request& subscription = found->second;
  if (!is_change) {
    subscription.latest = &message;  // The acknowledgement.
  } else if (!subscription.latest) {
    wrong("before it had acknowledged the subscription");
  } else if (!asks_for(subscription.sent->params["notifications"], message)) {
    wrong("on a subscription that did not ask for it");
  }
}

}  // namespace plugboard::conformance::mcp
