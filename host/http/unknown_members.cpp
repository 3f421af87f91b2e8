#include "plugboard/http/unknown_members.hpp"

#include <algorithm>

#include <boost/url/encode.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>

#include "plugboard/wire/json_writer.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::http {
namespace {

constexpr std::size_t kMaxNamedMembers = 16;
constexpr std::size_t kMaxMemberNameBytes = 64;

void add_unknown_members(const wire::JsonMembers& object, const std::string& prefix,
                         const std::vector<std::string_view>& known, std::vector<std::string>& found) {
  for (const wire::JsonMember& member : object) {
    if (found.size() == kMaxNamedMembers) return;
    const auto is_it = [&member](std::string_view other) { return member.key.equals(other); };
    if (prefix.empty() && std::ranges::any_of(known, is_it)) continue;
    const std::string name = member.key.string().insert(0, prefix);
    const auto is_inside_it = [&](std::string_view other) {
      return other.size() > name.size() && other.starts_with(name) && other[name.size()] == '.';
    };
    if (std::ranges::any_of(known, is_inside_it)) {
      add_unknown_members(wire::JsonMembers(member.value), name + '.', known, found);
    } else if (std::ranges::find(known, name) == known.end()) {
      found.push_back(wire::printable(name, kMaxMemberNameBytes));
    }
  }
}

class BodyWithMember final : public BodySource {
 public:
  BodyWithMember(std::shared_ptr<BodySource> lines, std::string member)
      : lines_(std::move(lines)), member_(std::move(member)) {}

  bool read(std::string& out) override {
    const bool has_more = lines_->read(out);
    const std::size_t first_end = member_.empty() ? std::string::npos : out.find("}\n");
    if (first_end != std::string::npos) out.insert(first_end, std::exchange(member_, ""));
    return has_more;
  }
  void when_ready(std::function<void()> on_ready) override { lines_->when_ready(std::move(on_ready)); }
  [[nodiscard]] std::string_view filler() const override { return lines_->filler(); }
  [[nodiscard]] std::string_view keep_alive() const override { return lines_->keep_alive(); }

 private:
  std::shared_ptr<BodySource> lines_;
  std::string member_;  // Until it has been sent.
};

class NamingResponder final : public Responder {
 public:
  NamingResponder(std::shared_ptr<Responder> responder, std::vector<std::string> names)
      : responder_(std::move(responder)), names_(std::move(names)) {}

  void respond(Response response) override {
    std::string header;
    wire::ArrayWriter list;
    for (const std::string& name : names_) {
      header.append(header.empty() ? "" : ", ").append(boost::urls::encode(name, boost::urls::unreserved_chars));
      list.string(name);
    }
    response.headers.emplace_back("Plugboard-Unknown-Members", std::move(header));
    std::string member = R"(,"unknownMembers":)" + list.finish();
    if (response.stream) {
      response.stream = std::make_shared<BodyWithMember>(std::move(response.stream), std::move(member));
    } else {
      response.body.insert(response.body.size() - 1, member);
    }
    responder_->respond(std::move(response));
  }
  void when_client_gone(std::function<void()> on_gone) override { responder_->when_client_gone(std::move(on_gone)); }

 private:
  std::shared_ptr<Responder> responder_;
  std::vector<std::string> names_;
};

}  // namespace

std::vector<std::string> find_unknown_members(const wire::JsonMembers& body,
                                              const std::vector<std::string_view>& known) {
  std::vector<std::string> found;
  add_unknown_members(body, "", known, found);
  return found;
}

std::shared_ptr<Responder> naming_unknown_members(std::shared_ptr<Responder> responder,
                                                  std::vector<std::string> names) {
  return std::make_shared<NamingResponder>(std::move(responder), std::move(names));
}

}  // namespace plugboard::http
