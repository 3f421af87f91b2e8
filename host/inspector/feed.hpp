#pragma once

#include <list>
#include <memory>

#include "plugboard/http/exchange.hpp"
#include "plugboard/inspector/check_run.hpp"
#include "plugboard/inspector/inspected_plugin.hpp"
#include "plugboard/inspector/traffic_log.hpp"

namespace plugboard::inspector {

// The one stream by which each open page learns of all that happens: the `FeedLine`s of page/feed.ts. A reader begins
// with the present state and all the traffic that is kept. Nothing is queued for it, so a slow one holds up nobody.
class Feed {
 public:
  struct Sources {
    const InspectedPlugin& plugin;
    const CheckRun& check;
    const TrafficLog& traffic;
  };

  explicit Feed(EventLoop& loop) : loop_(loop) {}

  // The sources must last for as long as the response is read.
  http::Response open(const Sources& sources);
  // Wakes the readers.
  void announce_change();

 private:
  class Reader;

  EventLoop& loop_;
  std::list<std::weak_ptr<Reader>> readers_;
};

}  // namespace plugboard::inspector
