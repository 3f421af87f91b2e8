#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "plugboard/conformance/probe.hpp"
#include "plugboard/conformance/rules/mcp/findings.hpp"

namespace plugboard::conformance::mcp {

// Follows one conversation, and holds all that the server sends to what came before it. It sends nothing itself.
class Audit {
 public:
  // For a request or notification of the client's.
  void on_said(Probe& server, const Message& message);
  void on_answer(Probe& server, const Message& request, const Message& response);
  void on_request(Probe& server, const Message& request);
  void on_notification(Probe& server, const Message& notification);

  // Empty until the conversation has shown it.
  [[nodiscard]] std::string_view revision() const { return revision_; }
  [[nodiscard]] wire::JsonView server_capabilities() const { return server_capabilities_; }
  [[nodiscard]] wire::JsonView client_capabilities() const { return client_capabilities_; }
  // The last progress, acknowledgement or response for a request. Null if there is none yet.
  [[nodiscard]] const Message* latest_for(const std::string& id) const { return requests_.at(id).latest; }
  [[nodiscard]] std::size_t times_heard(std::string_view notification) const { return heard_.count(notification); }
  // How many requests and input_required results have come.
  [[nodiscard]] std::size_t questions() const { return questions_; }

  // Checking the schemas of a list of tools takes time, so not every conversation does.
  bool audits_tools = false;

 private:
  struct Request {
    const Message* sent;
    const Message* latest = nullptr;
    std::optional<double> progress = {};
    bool is_answered = false;
    bool is_cancelled = false;
  };

  static std::string key_of_id(wire::JsonView id) { return transcript::pairing_key({.id = id}); }
  [[nodiscard]] std::string_view revision_in(const Probe& server) const;
  void take_capabilities(Probe& server, wire::JsonView capabilities);
  void take_handshake(Probe& server, const Message& request, const Message& response);
  void audit_result(Probe& server, const Audited& response, const Message& request);
  void audit_cache_fields(const Audited& response, const Message& request);
  // In notification_audit.cpp.
  void audit_progress(const Audited& notification);
  void audit_log(const Audited& notification) const;
  void audit_change(const Audited& notification) const;
  void audit_subscription(const Audited& notification);

  std::string_view revision_;
  wire::JsonView server_capabilities_;
  wire::JsonView client_capabilities_;
  std::map<std::string, Request> requests_;  // By id, as JSON.
  std::map<std::string, Request*> by_token_;
  std::set<std::string> own_ids_;  // Of the server's requests.
  std::multiset<std::string, std::less<>> heard_;
  std::map<std::string, wire::JsonView> cache_scopes_;    // Of the last page, by method.
  std::map<std::string, wire::JsonView> output_schemas_;  // By tool, for every one that was listed.
  std::vector<wire::JsonView> listed_;                    // The tools of the pages so far.
  std::size_t questions_ = 0;
  bool has_handshake_ = false;
  bool is_initialized_ = false;
};

}  // namespace plugboard::conformance::mcp
