import { fill, h } from "../../pages/src/dom.ts";
import { placeholder } from "../../pages/src/widgets.ts";
import { Credentials } from "./calls/credentials.ts";
import { requestsView } from "./calls/requests.ts";
import { ToolsView } from "./calls/tools.ts";
import { ChatView } from "./chat/chat.ts";
import { checkView } from "./check.ts";
import { Feed } from "./feed.ts";
import { header } from "./header.ts";
import { overview } from "./overview.ts";
import { connectionNotice, problemArea } from "./problems.ts";
import { LiveTraffic } from "./traffic.ts";
import { Views } from "./views.ts";

if (!("rawJSON" in JSON)) {
  fill(
    document.body,
    placeholder("This browser is too old", "The inspector needs JSON.rawJSON, to keep the digits of long numbers."),
  );
  throw new Error("JSON.rawJSON is missing");
}

const feed = new Feed();
const credentials = new Credentials();
const traffic = new LiveTraffic(feed);
const views = new Views([
  { name: "Overview", element: overview(feed, traffic) },
  { name: "Tools", element: new ToolsView(feed, traffic, credentials).element },
  { name: "Chat", element: new ChatView(feed).element },
  { name: "Requests", element: requestsView(feed, traffic) },
  { name: "Traffic", element: traffic.element, counter: traffic.counter },
  { name: "Check", element: checkView(feed, credentials) },
]);

views.offer("Tools", false);
views.offer("Chat", false);
// Only a plugin that runs tells what it offers. Its views stay while it does not.
feed.on("status", () => {
  const instance = feed.runningInstance;
  if (!instance) return;
  views.offer("Tools", instance.tools !== undefined);
  views.offer("Chat", instance.isAgent);
});

const problem = problemArea();
fill(
  document.body,
  h("header", {}, header(feed, problem), views.links, connectionNotice(feed), problem),
  views.element,
);
feed.follow();
