// A request for any method, with its params as JSON.

import { fill, h, newId } from "../../../pages/src/dom.ts";
import { labelled } from "../../../pages/src/widgets.ts";
import type { Feed } from "../feed.ts";
import { availabilityNotice } from "../problems.ts";
import type { LiveTraffic } from "../traffic.ts";
import { callForm, withRawMember } from "./call_form.ts";
import { CallHistory } from "./history.ts";
import { JsonEditor } from "./json_editor.ts";

export function requestsView(feed: Feed, traffic: LiveTraffic): HTMLElement {
  const method = h("input", { className: "mono", required: true, spellcheck: false, autocapitalize: "off" });
  const suggestions = h("datalist", { id: newId() });
  method.setAttribute("list", suggestions.id);
  method.onfocus = () => {
    const sent = feed.traffic.rows.filter((row) => row.from === "host" && row.kind === "request");
    fill(
      suggestions,
      [...new Set(sent.map((row) => row.method))].map((value) => h("option", { value })),
    );
  };
  const params = new JsonEditor();
  params.input.placeholder = "Leave it empty for none";
  params.input.classList.add("tall");

  const history = new CallHistory(feed, traffic, {
    title: "Requests",
    advice: "Each request that you send is listed here, with its answer.",
    bodyOf: ({ name, input }) => withRawMember({ method: name }, "params", input),
    edit: ({ name, input }) => {
      method.value = name;
      params.text = input;
      params.input.focus();
    },
  });
  const form = callForm(
    feed,
    "Send",
    () => history.make({ name: method.value.trim(), input: params.text }),
    h("h2", {}, "Send a request"),
    h("p", "muted", "The host gives it an id and a frame. It keeps only the handshake and the shutdown to itself."),
    labelled("Method", method),
    suggestions,
    labelled("Params, as JSON", params.input),
    params.problem,
  );
  return h("div", "stack", availabilityNotice(feed), h("div", "columns", form, history.element));
}
