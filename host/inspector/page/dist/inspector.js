// host/pages/src/dom.ts
function nodesOf(children) {
  return children.flatMap((child) => {
    if (Array.isArray(child))
      return nodesOf(child);
    return child ? [child] : [];
  });
}
function withoutOverrides(text) {
  return text.replace(/[\u202d\u202e]/g, (override) => `\\u${override.charCodeAt(0).toString(16)}`);
}
function h(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, typeof properties === "string" ? { className: properties } : properties);
  fill(element, children);
  return element;
}
function fill(element, ...children) {
  element.replaceChildren();
  for (const node of nodesOf(children))
    element.append(typeof node === "string" ? withoutOverrides(node) : node);
}
var lastId = 0;
function newId() {
  lastId += 1;
  return `id-${lastId}`;
}
function oncePerFrame(work) {
  let isDue = false;
  return () => {
    if (isDue)
      return;
    isDue = true;
    requestAnimationFrame(() => {
      isDue = false;
      work();
    });
  };
}

// host/pages/src/widgets.ts
function badge(text, tone = "plain") {
  return h("span", `badge ${tone}`, text);
}
function notice(tone, ...content) {
  return h("div", `notice ${tone}`, content);
}
function placeholder(title, ...advice) {
  return h("div", "placeholder", h("strong", {}, title), advice.length > 0 && h("p", {}, advice));
}
function button(label, onclick, className = "") {
  return h("button", { type: "button", className, onclick }, label);
}
function labelled(text, control) {
  control.id ||= newId();
  return h("div", "field", h("label", { htmlFor: control.id }, text), control);
}
function searchBox(label, oninput) {
  const box = h("input", { type: "search", placeholder: label, ariaLabel: label, spellcheck: false });
  box.oninput = () => oninput(box.value);
  return box;
}
function facts(...entries) {
  const shown = entries.filter(([, value]) => value);
  return h("dl", "facts", shown.map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]));
}
function disclosure(className, summary, makeContent) {
  const details = h("details", className, h("summary", {}, summary));
  details.addEventListener("toggle", () => details.append(h("div", "content", makeContent())), { once: true });
  return details;
}
function copyButton(what, text) {
  const copy = h("button", { type: "button", className: "small", ariaLabel: `Copy ${what}`, ariaLive: "polite" }, "Copy");
  copy.onclick = async () => {
    try {
      await navigator.clipboard.writeText(text);
      copy.textContent = "Copied";
    } catch {
      copy.textContent = "Not allowed; select it";
    }
  };
  copy.onblur = () => {
    copy.textContent = "Copy";
  };
  return copy;
}

// host/inspector/page/calls/credentials.ts
class Credentials {
  element = h("details", "credentials");
  #inputs = new Map;
  #fields = h("div", "stack");
  #areCarried;
  offer(declared) {
    if (this.#areCarried !== (declared !== undefined)) {
      this.#areCarried = declared !== undefined;
      const elsewhere = "This dialect's calls carry none. The plugin inherits the environment of the inspector, so set them there.";
      fill(this.element, h("summary", {}, "Credentials"), h("div", "content stack", this.#areCarried ? [this.#fields, this.#adder()] : h("p", "muted", elsewhere)));
    }
    for (const name of declared ?? [])
      this.#add(name);
  }
  get values() {
    const filled = [...this.#inputs].filter(([, input]) => this.#areCarried && input.value !== "");
    return Object.fromEntries(filled.map(([name, input]) => [name, input.value]));
  }
  #add(name) {
    const known = this.#inputs.get(name);
    if (known)
      return known;
    const input = h("input", { type: "password", autocomplete: "off" });
    this.#inputs.set(name, input);
    this.#fields.append(labelled(h("code", {}, name), input));
    this.element.open = true;
    return input;
  }
  #adder() {
    const name = h("input", {
      ariaLabel: "Name of a further credential",
      placeholder: "Another name",
      spellcheck: false
    });
    const add = () => {
      if (name.value.trim() !== "")
        this.#add(name.value.trim()).focus();
      name.value = "";
    };
    name.onkeydown = (event) => {
      if (event.key !== "Enter")
        return;
      event.preventDefault();
      add();
    };
    return h("div", "actions", name, button("Add", add));
  }
}

// host/pages/src/json.ts
var ExactJson = JSON;
function parseJson(text) {
  return ExactJson.parse(text, (_key, value, { source }) => typeof value === "number" && String(value) !== source ? ExactJson.rawJSON(source) : value);
}
function parseIfJson(text) {
  try {
    return parseJson(text);
  } catch {
    return;
  }
}
function formatJson(value) {
  return JSON.stringify(value, null, 2) ?? "";
}
function isNumber(value) {
  return typeof value === "number" || ExactJson.isRawJSON(value);
}
function isObject(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !isNumber(value);
}
function asObject(value) {
  return isObject(value) ? value : {};
}
function asList(value) {
  return Array.isArray(value) ? value : [];
}
function asText(value) {
  if (value === undefined || value === null)
    return "";
  return typeof value === "string" ? value : JSON.stringify(value);
}
function memberOf(object, key) {
  return Object.hasOwn(object, key) ? object[key] : undefined;
}

// host/pages/src/wording.ts
function formatCount(count) {
  return count.toLocaleString("en");
}
function countOf(count, singular, plural = `${singular}s`) {
  return `${formatCount(count)} ${count === 1 ? singular : plural}`;
}
function formatDuration(seconds) {
  if (seconds >= 1)
    return `${seconds.toFixed(seconds < 10 ? 2 : 1)} s`;
  const milliseconds = seconds * 1000;
  return milliseconds < 0.1 ? "< 0.1 ms" : `${milliseconds.toFixed(milliseconds < 10 ? 1 : 0)} ms`;
}
function shortened(text, length) {
  return text.length > length ? `${text.slice(0, length)}…` : text;
}
function capitalised(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

// host/pages/src/code.ts
var MAX_SHOWN_CHARACTERS = 200000;
var MAX_COLOURED_CHARACTERS = 50000;
var JSON_TOKEN = /("(?:[^"\\]|\\.)*":?|[-\w.+]+)/;
function codeBlock(...content) {
  return h("pre", { className: "code", tabIndex: 0 }, content);
}
function textBlock(text) {
  const hidden = text.length - MAX_SHOWN_CHARACTERS;
  return codeBlock(text.slice(0, MAX_SHOWN_CHARACTERS), hidden > 0 && h("span", "muted", `
… and ${countOf(hidden, "more character")}`));
}
function tokenClass(token) {
  if (!token.startsWith('"'))
    return "json-literal";
  return token.endsWith(":") ? "json-key" : "json-string";
}
function jsonBlock(value) {
  const text = formatJson(value);
  if (text.length > MAX_COLOURED_CHARACTERS)
    return textBlock(text);
  return codeBlock(text.split(JSON_TOKEN).map((piece, index) => index % 2 ? h("span", tokenClass(piece), piece) : piece));
}
function withCopy(block, what, text) {
  return h("div", "with-copy", block, copyButton(what, text));
}
function markedText(text, mark, lead = text.length) {
  if (mark === undefined)
    return text;
  const before = new TextDecoder("utf-8", { ignoreBOM: true }).decode(new TextEncoder().encode(text).subarray(0, mark));
  const rest = text.slice(before.length);
  const marked = /^(\\x[0-9a-f]{2}|\\[nr]|.)/su.exec(rest)?.[0] ?? "";
  return [
    before.length > lead ? `…${before.slice(-lead)}` : before,
    h("mark", {}, marked.replace("\uFEFF", "\\ufeff") || " "),
    rest.slice(marked.length)
  ];
}

// host/inspector/page/api.ts
class ApiError extends Error {
  failure;
  constructor(failure) {
    super(failure.message);
    this.failure = failure;
  }
}
function failureOf(error) {
  return error instanceof ApiError ? error.failure : { code: "unreachable", message: `the inspector did not answer: ${error}` };
}
async function send(path, options) {
  const response = await fetch(path, options);
  if (response.ok)
    return response;
  const { error } = parseJson(await response.text());
  throw new ApiError(error);
}
async function get(path) {
  const response = await send(path, {});
  return parseJson(await response.text());
}
async function post(path, body = {}) {
  const response = await send(path, { method: "POST", body: JSON.stringify(body) });
  return parseJson(await response.text());
}
async function readLines(path, onLines, options = {}) {
  const response = await send(path, options);
  const reader = response.body?.pipeThrough(new TextDecoderStream).getReader();
  let unfinished = "";
  for (let piece = await reader?.read();piece && !piece.done; piece = await reader?.read()) {
    const lines = piece.value.split(`
`);
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    onLines(lines);
  }
}

// host/inspector/page/problems.ts
function asSentence(message) {
  return /^(plugin|the|a|its?|there) /.test(message) ? capitalised(message) : message;
}
function failureNotice({ message, code, outcome, rpc, stderr = [] }) {
  const mayHaveWorked = outcome === "outcome_unknown" && " · it may or may not have taken effect";
  return notice("bad", h("p", {}, asSentence(message)), stderr.length > 0 && codeBlock(stderr.join(`
`)), h("p", "muted", h("code", {}, code), mayHaveWorked), rpc !== undefined && disclosure("", "The plugin's own error", () => jsonBlock(rpc)));
}
function problemArea() {
  return h("div", { role: "alert" });
}
async function attempt(area, work) {
  fill(area);
  try {
    await work();
  } catch (error) {
    fill(area, failureNotice(failureOf(error)));
  }
}
function connectionNotice(feed) {
  const area = problemArea();
  const advice = {
    lost: "The inspector does not answer, so this is how things last stood. If it has ended, start it again and use its new address.",
    refused: "Another inspector has taken this one's place. Use the address that it printed."
  };
  feed.on("status", () => {
    const text = feed.connection === "lost" || feed.connection === "refused" ? advice[feed.connection] : "";
    if (area.textContent !== text)
      fill(area, text && notice("warn", text));
  });
  return area;
}
function obstacleToCalls({ plugin }) {
  switch (plugin?.state) {
    case "failed":
      return notice("bad", "The plugin has failed. ", h("a", { href: "#overview" }, "See why"), ", and then restart it.");
    case "paused":
      return notice("info", "The plugin is stopped while it is checked, and starts again after that.");
    case "starting":
    case "stopping":
      return notice("info", "Waiting for the plugin to start…");
    default:
      return;
  }
}
function availabilityNotice(feed) {
  const area = h("div", "availability");
  feed.on("status", () => fill(area, obstacleToCalls(feed)));
  return area;
}

// host/inspector/page/calls/call_form.ts
function callForm(feed, label, onSubmit, ...content) {
  const submit = h("button", { type: "submit", className: "primary" }, label);
  const form = h("form", "card stack", content, h("div", "actions", submit, h("span", "muted shortcut", "or Ctrl+Enter")));
  form.onsubmit = (event) => {
    event.preventDefault();
    if (feed.runningInstance)
      onSubmit();
  };
  form.onkeydown = (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey))
      return;
    event.preventDefault();
    form.requestSubmit();
  };
  feed.on("status", () => {
    submit.ariaDisabled = String(!feed.runningInstance);
  });
  return form;
}
function withRawMember(members, key, json) {
  const others = JSON.stringify(members);
  return json === "" ? others : `${others.slice(0, -1)},"${key}":${json}}`;
}

// host/inspector/page/calls/call.ts
async function sendCall(body, signal, onNews) {
  let ending = { failure: failureOf("the call's stream broke off") };
  const take = (lines) => {
    for (const line of lines.map((text) => parseJson(text))) {
      if ("reply" in line || "failure" in line)
        ending = line;
      else
        onNews(line);
    }
  };
  try {
    await readLines("call", take, { method: "POST", body, signal });
    return ending;
  } catch (error) {
    return { failure: failureOf(error) };
  }
}

// host/inspector/page/content_block.ts
var IMAGE_TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp"];
function contentBlock(content) {
  const block = asObject(content);
  const mimeType = asText(block.mimeType);
  if (block.type === "text")
    return textBlock(asText(block.text));
  if (block.type === "image" && IMAGE_TYPES.includes(mimeType)) {
    return h("img", {
      src: `data:${mimeType};base64,${asText(block.data)}`,
      alt: `An image from the plugin (${mimeType})`
    });
  }
  const name = asText(block.uri ?? asObject(block.resource).uri ?? block.mimeType);
  return disclosure("", [asText(block.type) || "content", " ", h("code", "muted", name)], () => jsonBlock(content));
}

// host/inspector/page/calls/result.ts
function valueBlock(value, what) {
  if (typeof value === "string")
    return withCopy(textBlock(value), what, value);
  return withCopy(jsonBlock(value), what, formatJson(value));
}
function wordsOf(text, data) {
  const json = parseIfJson(text);
  if (!isObject(json) && !Array.isArray(json))
    return text && valueBlock(text, "the text");
  return formatJson(json) !== formatJson(data) && valueBlock(json, "the text");
}
function resultOf({ result, reading }) {
  const whole = () => withCopy(jsonBlock(result), "the result", formatJson(result));
  if (!reading)
    return whole();
  const otherBlocks = asList(asObject(result).content).filter((block) => asObject(block).type !== "text");
  const isEmpty = reading.text === "" && reading.data === undefined && otherBlocks.length === 0;
  return [
    wordsOf(reading.text, reading.data),
    otherBlocks.map(contentBlock),
    reading.data !== undefined && valueBlock(reading.data, "the data"),
    isEmpty && h("p", "muted", "The tool gave no text and no data."),
    disclosure("", "The whole result", whole)
  ];
}

// host/inspector/page/calls/call_card.ts
var GIST_CHARACTERS = 200;
var PROGRESS_CHARACTERS = 300;
function progressOf(report) {
  const { progress, total, message } = asObject(report);
  const done = Number(asText(progress));
  const all = Number(asText(total));
  const bar = h("progress", { ariaLabel: "Waiting for the answer" });
  if (progress === undefined)
    return [bar, report !== undefined && h("p", "muted", shortened(asText(report), PROGRESS_CHARACTERS))];
  if (Number.isFinite(done) && Number.isFinite(all) && all > 0)
    Object.assign(bar, { max: all, value: done });
  const count = total === undefined ? asText(progress) : `${asText(progress)} of ${asText(total)}`;
  return [bar, h("p", "muted", count, " ", shortened(asText(message), PROGRESS_CHARACTERS))];
}

class CallCard {
  call;
  element;
  isOpenCall = false;
  #summary = h("summary");
  #status = h("span", { className: "status", role: "status" });
  #outcome = h("div", "stack");
  #abort = new AbortController;
  #cancel = button("Cancel", () => this.#abort.abort(), "small");
  #toTraffic;
  #firstRow = 0;
  constructor(call, actions) {
    this.call = call;
    const gist = h("code", "gist muted", shortened(call.input.replace(/\s+/g, " "), GIST_CHARACTERS));
    fill(this.#summary, h("code", "name", call.name), gist, this.#status);
    this.#toTraffic = button("Show in the traffic", () => actions.showRequestFrom(this.#firstRow), "small");
    this.#toTraffic.hidden = true;
    const buttons = [
      this.#cancel,
      button("Repeat", actions.repeat, "small"),
      button("Edit", actions.edit, "small"),
      this.#toTraffic
    ];
    this.element = h("details", "call card", this.#summary, h("div", "content stack", this.#outcome, h("div", "actions", buttons)));
    this.#show("Earlier", "plain", h("p", "muted", "It was made before this page was loaded. The traffic has what became of it."));
  }
  async run(body, tellsOfCancel) {
    this.isOpenCall = true;
    this.element.open = true;
    this.#show("Waiting…", "info", progressOf(undefined));
    const ending = await sendCall(body, this.#abort.signal, (news) => this.#showNews(news));
    this.isOpenCall = false;
    if ("reply" in ending || !this.#abort.signal.aborted) {
      this.#showEnding(ending);
      return;
    }
    const effect = tellsOfCancel ? "The plugin was told to stop." : "This dialect cannot tell the plugin so, and it works on. Restart ends that.";
    this.#show("Cancelled", "plain", h("p", "muted", `You cancelled the call. ${effect}`));
  }
  #showNews(news) {
    if ("progress" in news) {
      fill(this.#outcome, progressOf(news.progress));
      return;
    }
    this.#firstRow = news.firstRow;
    this.#toTraffic.hidden = false;
  }
  #showEnding(ending) {
    if ("failure" in ending) {
      const wasSent = ending.failure.outcome !== "not_started";
      this.#toTraffic.hidden ||= !wasSent;
      this.#show(wasSent ? "Failed" : "Not sent", "bad", failureNotice(ending.failure));
      return;
    }
    const isError = ending.reply.reading?.isError ?? false;
    this.#show(isError ? "Tool error" : "Done", isError ? "warn" : "good", resultOf(ending.reply));
    this.#status.prepend(h("span", "muted", formatDuration(Number(asText(ending.reply.seconds)))));
  }
  #show(word, tone, outcome) {
    fill(this.#status, badge(word, tone));
    fill(this.#outcome, outcome);
    if (document.activeElement === this.#cancel)
      this.#summary.focus();
    this.#cancel.hidden = !this.isOpenCall;
  }
}

// host/inspector/page/calls/history.ts
var MAX_KEPT_CALLS = 50;
var MAX_STORED_CHARACTERS = 20000;
var QUICK_MILLISECONDS = 1000;
var MAX_OPEN_CALLS = 3;
var openCalls = 0;

class CallHistory {
  element;
  #feed;
  #traffic;
  #caller;
  #storageKey;
  #cards = [];
  #list = h("div", "calls");
  #empty;
  #problem = problemArea();
  constructor(feed, traffic, caller) {
    this.#feed = feed;
    this.#traffic = traffic;
    this.#caller = caller;
    this.#storageKey = `${location.pathname} ${caller.title}`;
    this.#empty = h("div", "card", placeholder("Nothing yet", caller.advice));
    this.element = h("div", "stack", h("h2", {}, caller.title), this.#problem, this.#empty, this.#list);
    const stored = JSON.parse(sessionStorage.getItem(this.#storageKey) ?? "[]");
    for (const call of stored)
      this.#add(call);
  }
  async make(call) {
    const isFull = openCalls === MAX_OPEN_CALLS;
    fill(this.#problem, isFull && notice("warn", `${MAX_OPEN_CALLS} calls are still open. Cancel one, or wait for it.`));
    if (isFull)
      return;
    for (const earlier of this.#cards)
      earlier.element.open = earlier.isOpenCall;
    const card = this.#add(call);
    const calls = this.#cards.map((each) => each.call).filter(({ input }) => input.length <= MAX_STORED_CHARACTERS);
    sessionStorage.setItem(this.#storageKey, JSON.stringify(calls));
    const hadFocus = this.#list.contains(document.activeElement);
    const ended = card.run(this.#caller.bodyOf(call), this.#feed.plugin?.manifest?.tellsOfCancel ?? false);
    if (hadFocus)
      card.element.querySelector("summary")?.focus();
    card.element.scrollIntoView({ block: "nearest" });
    openCalls += 1;
    const started = performance.now();
    await ended;
    openCalls -= 1;
    if (performance.now() - started < QUICK_MILLISECONDS)
      card.element.scrollIntoView({ block: "nearest" });
  }
  #add(call) {
    const card = new CallCard(call, {
      repeat: () => this.make(call),
      edit: () => this.#caller.edit(call),
      showRequestFrom: (row) => this.#traffic.showRequestFrom(row)
    });
    this.#cards.push(card);
    this.#list.prepend(card.element);
    this.#empty.hidden = true;
    if (this.#cards.length > MAX_KEPT_CALLS) {
      const oldestEnded = this.#cards.findIndex((each) => !each.isOpenCall);
      this.#cards.splice(oldestEnded, 1)[0]?.element.remove();
    }
    return card;
  }
}

// host/inspector/page/calls/json_editor.ts
class JsonEditor {
  input = h("textarea", { className: "mono", spellcheck: false, autocapitalize: "off", id: newId() });
  problem = h("p", { className: "mistake", id: newId(), ariaLive: "polite" });
  constructor(onEdit = () => {}) {
    this.input.setAttribute("aria-describedby", this.problem.id);
    this.input.oninput = () => {
      const read = this.#read();
      if (read)
        onEdit(read.value);
    };
  }
  get text() {
    return this.input.value.trim();
  }
  set text(text) {
    this.input.value = text;
    this.#read();
  }
  show(value) {
    this.text = formatJson(value);
  }
  #read() {
    try {
      const value = this.text === "" ? undefined : parseJson(this.text);
      this.#complain("");
      return { value };
    } catch (error) {
      this.#complain(`This is not JSON: ${error instanceof Error ? error.message : error}`);
      return;
    }
  }
  #complain(message) {
    this.input.setCustomValidity(message);
    this.input.ariaInvalid = String(message !== "");
    this.problem.textContent = message;
  }
}

// host/inspector/page/calls/requests.ts
function requestsView(feed, traffic) {
  const method = h("input", { className: "mono", required: true, spellcheck: false, autocapitalize: "off" });
  const suggestions = h("datalist", { id: newId() });
  method.setAttribute("list", suggestions.id);
  method.onfocus = () => {
    const sent = feed.traffic.rows.filter((row) => row.from === "host" && row.kind === "request");
    fill(suggestions, [...new Set(sent.map((row) => row.method))].map((value) => h("option", { value })));
  };
  const params = new JsonEditor;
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
    }
  });
  const form = callForm(feed, "Send", () => history.make({ name: method.value.trim(), input: params.text }), h("h2", {}, "Send a request"), h("p", "muted", "The host gives it an id and a frame. It keeps only the handshake and the shutdown to itself."), labelled("Method", method), suggestions, labelled("Params, as JSON", params.input), params.problem);
  return h("div", "stack", availabilityNotice(feed), h("div", "columns", form, history.element));
}

// host/inspector/page/form/shape.ts
var MAX_STEPS = 16;
var BOUNDS = {
  minimum: "at least",
  maximum: "at most",
  exclusiveMinimum: "above",
  exclusiveMaximum: "below",
  pattern: "like"
};
function referredTo(reference, root) {
  if (!reference.startsWith("#"))
    return;
  const keys = reference.split("/").slice(1);
  return keys.reduce((parent, key) => {
    const name = key.replaceAll("~1", "/").replaceAll("~0", "~");
    return Array.isArray(parent) ? parent[Number(name)] : memberOf(asObject(parent), name);
  }, root);
}
function unwrapped(wrapped, root) {
  let schema = asObject(wrapped);
  for (let step = 0;step < MAX_STEPS; step += 1) {
    const { $ref, anyOf, oneOf, allOf, ...own } = schema;
    const alternatives = asList(anyOf ?? oneOf ?? allOf).filter((each) => asObject(each).type !== "null");
    if (typeof $ref === "string")
      schema = { ...asObject(referredTo($ref, root)), ...own };
    else if (alternatives.length === 1)
      schema = { ...asObject(alternatives[0]), ...own };
    else
      break;
  }
  return schema;
}
function typesOf(schema) {
  return [schema.type ?? []].flat().map(asText).filter((type) => type !== "null");
}
function choicesOf(schema) {
  if (schema.const !== undefined)
    return [schema.const];
  if (schema.enum !== undefined)
    return asList(schema.enum);
  if (typesOf(schema).join() === "boolean")
    return [true, false];
  const constants = asList(schema.anyOf ?? schema.oneOf).map((each) => asObject(each).const);
  return constants.every((each) => each !== undefined) ? constants : [];
}
function kindOf(schema) {
  const type = typesOf(schema).join();
  if (type === "string")
    return "text";
  if (type === "number" || type === "integer")
    return "number";
  if (type === "array")
    return isObject(schema.items) && schema.prefixItems === undefined ? "list" : "json";
  const hasProperties = Object.keys(asObject(schema.properties)).length > 0;
  return hasProperties && (type === "object" || type === "") ? "object" : "json";
}
function shapeOf(wrapped, root) {
  const schema = unwrapped(wrapped, root);
  const choices = choicesOf(schema);
  return { kind: choices.length > 0 ? "choice" : kindOf(schema), schema, choices };
}
function fits({ kind, choices }, value) {
  if (value === undefined || kind === "json")
    return true;
  if (kind === "choice")
    return choices.some((choice) => JSON.stringify(choice) === JSON.stringify(value));
  if (kind === "text")
    return typeof value === "string" && !value.includes("\r");
  if (kind === "number")
    return isNumber(value);
  return kind === "list" ? Array.isArray(value) : isObject(value);
}
function blankValue({ kind, choices }) {
  return { text: "", number: 0, choice: choices[0] ?? null, object: {}, list: [], json: null }[kind];
}
function describeType({ schema }) {
  const isTelling = (bound) => bound !== undefined && Math.abs(Number(asText(bound))) !== Number.MAX_SAFE_INTEGER;
  const bounds = Object.entries(BOUNDS).filter(([keyword]) => isTelling(schema[keyword]));
  const parts = [
    typesOf(schema).join(" or "),
    asText(schema.format),
    ...bounds.map(([keyword, words]) => `${words} ${asText(schema[keyword])}`)
  ];
  return parts.filter(Boolean).join(", ");
}

// host/inspector/page/form/controls.ts
function defaultOf({ schema }) {
  return asText(schema.default) && `default: ${asText(schema.default)}`;
}
function textControl(shape, value, onChange) {
  const input = h("textarea", { rows: 1, value: asText(value), placeholder: defaultOf(shape), spellcheck: false });
  input.oninput = () => onChange(input.value === "" ? undefined : input.value);
  return { input };
}
function numberControl(shape, value, onChange) {
  const input = h("input", { value: asText(value), placeholder: defaultOf(shape), spellcheck: false });
  const problem = h("p", { className: "mistake", ariaLive: "polite" });
  input.oninput = () => {
    const number = parseIfJson(input.value);
    const isValid = input.value.trim() === "" || isNumber(number);
    problem.textContent = isValid ? "" : "This is not a number, such as 42 or -0.5.";
    input.setCustomValidity(problem.textContent);
    input.ariaInvalid = String(!isValid);
    if (isValid)
      onChange(number);
  };
  return { input, problem };
}
function choiceControl(shape, value, onChange) {
  const options = shape.choices.map((choice) => {
    const json = JSON.stringify(choice);
    return h("option", { selected: json === JSON.stringify(value) }, asText(choice) || json);
  });
  const input = h("select", {}, h("option", { value: "" }, `(${defaultOf(shape) || "not set"})`), options);
  input.onchange = () => onChange(shape.choices[input.selectedIndex - 1]);
  return { input };
}
function jsonControl(shape, value, onChange) {
  const editor = new JsonEditor(onChange);
  Object.assign(editor.input, { rows: 1, placeholder: defaultOf(shape) || 'JSON, such as "text", 1 or {}' });
  editor.show(value);
  return editor;
}
function controlFor(shape, value, onChange) {
  const kind = fits(shape, value) ? shape.kind : "json";
  if (kind === "text")
    return textControl(shape, value, onChange);
  if (kind === "number")
    return numberControl(shape, value, onChange);
  return kind === "choice" ? choiceControl(shape, value, onChange) : jsonControl(shape, value, onChange);
}

// host/inspector/page/form/fields.ts
function hintOf({ shape, isRequired }) {
  return h("span", "hint muted", describeType(shape), isRequired && h("span", "required", "required"));
}
function descriptionOf({ shape, isItem }) {
  const text = isItem ? "" : asText(shape.schema.description);
  return text ? h("p", { className: "about muted", id: newId() }, text) : undefined;
}
function plainField(field) {
  const { input, problem } = controlFor(field.shape, field.value, field.onChange);
  const description = descriptionOf(field);
  input.id ||= newId();
  if (field.isRequired)
    input.ariaRequired = "true";
  if (description)
    input.setAttribute("aria-describedby", description.id);
  const label = h("label", { htmlFor: input.id }, h("code", {}, field.name));
  return h("div", "field", h("div", "heading", label, hintOf(field)), input, problem, description);
}
function memberFields({ shape, root, value, onChange }) {
  let object = asObject(value);
  const required = asList(shape.schema.required);
  return Object.entries(asObject(shape.schema.properties)).map(([name, schema]) => fieldFor({
    name,
    shape: shapeOf(schema, root),
    root,
    value: memberOf(object, name),
    isRequired: required.includes(name),
    onChange: (member) => {
      object = { ...object, [name]: member };
      onChange(object);
    }
  }));
}
function itemFields({ name, shape, root, value, onChange }, replace) {
  const itemShape = shapeOf(shape.schema.items, root);
  let items = asList(value);
  const fields = items.map((item, index) => {
    const itemName = `${name} ${index + 1}`;
    const change = (changed) => {
      items = items.with(index, changed === undefined ? blankValue(itemShape) : changed);
      onChange(items);
    };
    const remove = button("Remove", () => replace(items.toSpliced(index, 1)), "small");
    remove.ariaLabel = `Remove ${itemName}`;
    return h("div", "item", fieldFor({ name: itemName, shape: itemShape, root, value: item, onChange: change, isItem: true }), remove);
  });
  const add = button("Add an item", () => replace([...items, blankValue(itemShape)]), "small");
  add.ariaLabel = `Add an item to ${name}`;
  return [fields, add];
}
function groupField(field) {
  const group = h("fieldset", "stack");
  const replace = (value) => {
    field.onChange(value);
    draw(value);
    const inputs = [...group.querySelectorAll("input, textarea, select")];
    const next = inputs.at(field.shape.kind === "list" ? -1 : 0) ?? group.querySelector("button");
    next?.focus();
    if (next instanceof HTMLInputElement)
      next.select();
  };
  const draw = (value) => {
    const isSet = value !== undefined;
    const toggle = button(isSet ? "Leave out" : "Fill in", () => replace(isSet ? undefined : {}), "small");
    toggle.ariaLabel = `${toggle.textContent} ${field.name}`;
    const isList = field.shape.kind === "list";
    fill(group, h("legend", "heading", h("code", {}, field.name), hintOf(field)), descriptionOf(field), isList ? itemFields({ ...field, value }, replace) : isSet && memberFields({ ...field, value }), !field.isItem && (isSet || !isList) && toggle);
  };
  draw(field.value);
  return group;
}
function fieldFor(field) {
  const isGroup = field.shape.kind === "object" || field.shape.kind === "list";
  return isGroup && fits(field.shape, field.value) ? groupField(field) : plainField(field);
}
function schemaForm(schema, value, onChange) {
  const root = asObject(schema);
  const shape = shapeOf(root, root);
  if (shape.kind !== "object")
    return h("p", "muted", "Its schema lists no arguments.");
  if (value !== undefined && !isObject(value))
    return h("p", "muted", "The arguments must be a JSON object.");
  return memberFields({ name: "", shape, root, value, onChange });
}

// host/inspector/page/calls/tool_editor.ts
class ToolEditor {
  element;
  #schema;
  #form = h("div", "arguments stack");
  #json = new JsonEditor((value) => this.#showInForm(value));
  constructor(tool, input) {
    this.#schema = tool.inputSchema;
    this.#json.input.classList.add("tall");
    this.#json.text = input;
    this.#showInForm(parseIfJson(input));
    const hints = asObject(tool.annotations);
    this.element = h("div", "stack", h("div", "actions", h("h2", {}, h("code", {}, asText(tool.name))), hints.readOnlyHint === true && badge("read-only", "good"), hints.readOnlyHint !== true && hints.destructiveHint === true && badge("destructive", "warn")), tool.description !== undefined && h("p", { className: "description", tabIndex: 0 }, asText(tool.description)), h("div", "halves", this.#form, h("div", "stack", labelled("Arguments as JSON", this.#json.input), this.#json.problem, disclosure("", "Its declaration", () => jsonBlock(tool)))));
  }
  get input() {
    return this.#json.text;
  }
  focus() {
    this.#json.input.focus();
  }
  #showInForm(value) {
    fill(this.#form, schemaForm(this.#schema, value, (changed) => this.#json.show(changed)));
  }
}

// host/inspector/page/calls/tool_list.ts
var FEW_TOOLS = 8;
var DESCRIPTION_CHARACTERS = 200;

class ToolList {
  element;
  #search = searchBox("Search the tools", () => this.#filter());
  #noMatch = h("p", { className: "muted", role: "status" });
  #list = h("div", { className: "choices", role: "group", ariaLabel: "Tools" });
  #buttons = [];
  #onChoice;
  constructor(onChoice) {
    this.#onChoice = onChoice;
    this.element = h("div", "tool-list card", this.#search, this.#noMatch, this.#list);
    this.#list.onkeydown = (event) => this.#onKey(event);
  }
  show(tools) {
    this.#buttons = tools.map((tool) => {
      const name = asText(tool.name);
      const about = h("span", "muted", shortened(asText(tool.description), DESCRIPTION_CHARACTERS));
      return h("button", { type: "button", value: name, onclick: () => this.#onChoice(name) }, h("code", {}, name), about);
    });
    fill(this.#list, this.#buttons);
    this.#search.hidden = tools.length <= FEW_TOOLS;
    if (this.#search.hidden)
      this.#search.value = "";
    this.#filter();
  }
  mark(name) {
    for (const button of this.#buttons)
      button.ariaCurrent = String(button.value === name);
    this.#filter();
  }
  #filter() {
    const words = this.#search.value.trim().toLowerCase();
    for (const button of this.#buttons)
      button.hidden = !button.textContent.toLowerCase().includes(words);
    const shown = this.#buttons.filter((button) => !button.hidden);
    this.#noMatch.textContent = shown.length === 0 ? "No tool matches." : "";
    const stop = shown.find((button) => button.ariaCurrent === "true") ?? shown[0];
    for (const button of this.#buttons)
      button.tabIndex = button === stop ? 0 : -1;
  }
  #onKey(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step)
      return;
    event.preventDefault();
    const shown = this.#buttons.filter((button) => !button.hidden);
    const next = shown[shown.indexOf(event.target) + step];
    next?.focus();
    next?.click();
  }
}

// host/inspector/page/calls/tools.ts
class ToolsView {
  element;
  #tools = [];
  #catalogue = "";
  #chosen = "";
  #editor;
  #drafts = new Map;
  #list = new ToolList((name) => this.#choose(name));
  #editorArea = h("div");
  #workbench;
  #noTools = h("div", { className: "card", hidden: true }, placeholder("It offers no tools", "Any that it adds appear here."));
  constructor(feed, traffic, credentials) {
    const history = new CallHistory(feed, traffic, {
      title: "Calls",
      advice: "Each call that you make is listed here, with its result.",
      bodyOf: ({ name, input }) => withRawMember({ tool: name, credentials: credentials.values }, "arguments", input),
      edit: ({ name, input }) => {
        this.#choose(name, input);
        this.#editor?.focus();
      }
    });
    const call = () => history.make({ name: this.#chosen, input: this.#editor?.input ?? "" });
    const form = callForm(feed, "Call", call, this.#editorArea, credentials.element);
    this.#workbench = h("div", { className: "workbench", hidden: true }, this.#list.element, h("div", "stack", form, history.element));
    this.element = h("div", "stack", availabilityNotice(feed), this.#noTools, this.#workbench);
    feed.on("status", () => {
      const instance = feed.runningInstance;
      if (!instance?.tools)
        return;
      credentials.offer(instance.credentials);
      this.#showTools(instance.tools.map(asObject));
    });
  }
  #showTools(tools) {
    const catalogue = JSON.stringify(tools);
    if (catalogue === this.#catalogue)
      return;
    this.#tools = tools;
    this.#catalogue = catalogue;
    this.#workbench.hidden = tools.length === 0;
    this.#noTools.hidden = tools.length > 0;
    this.#list.show(tools);
    this.#choose(tools.some(({ name }) => name === this.#chosen) ? this.#chosen : asText(tools[0]?.name));
  }
  #choose(name, input) {
    if (this.#editor)
      this.#drafts.set(this.#chosen, this.#editor.input);
    const gone = { name, description: "The plugin no longer offers this tool." };
    const tool = this.#tools.find((each) => each.name === name) ?? gone;
    this.#chosen = name;
    this.#editor = new ToolEditor(tool, input ?? this.#drafts.get(name) ?? "{}");
    fill(this.#editorArea, this.#editor.element);
    this.#list.mark(name);
  }
}

// host/inspector/page/chat/agent.ts
class Agent {
  instanceId;
  #path;
  constructor(instanceId) {
    this.instanceId = instanceId;
    this.#path = `api/plugins/${instanceId}`;
  }
  async newSession(cwd) {
    const message = { method: "session/new", params: { cwd, mcpServers: [] } };
    const { result } = await post(`${this.#path}/forward`, { message });
    const { sessionId } = asObject(asObject(result).response);
    if (typeof sessionId === "string")
      return sessionId;
    throw new ApiError({
      code: "plugin_result_invalid",
      message: `its new session has no sessionId: ${asText(asObject(result).response)}`
    });
  }
  async logIn(methodId) {
    await post(`${this.#path}/authenticate`, { methodId });
  }
  async prompt(agentSessionId, text) {
    const { turnId } = await post(`${this.#path}/prompt`, { agentSessionId, text, detach: true });
    return { turnId, agentSessionId, prompt: [{ type: "text", text }] };
  }
  async cancel(agentSessionId) {
    await post(`${this.#path}/cancel`, { agentSessionId });
  }
  async turns() {
    return (await get(`${this.#path}/turns`)).turns;
  }
  async follow({ turnId }, onLine) {
    await readLines(`${this.#path}/turns/${turnId}`, (lines) => {
      for (const line of lines)
        onLine(asObject(parseJson(line)));
    });
  }
  async permissions() {
    return (await get(`${this.#path}/permissions`)).permissions;
  }
  async answer({ permissionId, agentSessionId }, optionId) {
    await post(`${this.#path}/permission`, {
      permissionId,
      agentSessionId,
      outcome: { outcome: "selected", optionId }
    });
  }
}

// host/inspector/page/chat/composer.ts
class Composer {
  element;
  input = h("textarea", { rows: 1, ariaLabel: "Message", placeholder: "Message the agent" });
  #send = h("button", { type: "submit", className: "primary" }, "Send");
  #cancel;
  #canSend = false;
  constructor(actions) {
    this.#cancel = button("Cancel", actions.cancel);
    this.element = h("form", "composer", this.input, this.#send, this.#cancel);
    this.element.onsubmit = (event) => {
      event.preventDefault();
      if (this.#canSend && this.input.value.trim() !== "")
        actions.send(this.input.value);
    };
    this.input.onkeydown = (event) => {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing)
        return;
      event.preventDefault();
      this.element.requestSubmit();
    };
  }
  show({ canSend, canCancel }) {
    const hadFocus = this.element.contains(document.activeElement);
    this.#canSend = canSend;
    this.#send.ariaDisabled = String(!canSend);
    this.#send.hidden = canCancel;
    this.#cancel.hidden = !canCancel;
    if (hadFocus && document.activeElement instanceof HTMLElement && document.activeElement.hidden)
      this.input.focus();
  }
}

// host/inspector/page/chat/tool_call.ts
var TONES = new Map([
  ["in_progress", "info"],
  ["completed", "good"],
  ["failed", "bad"]
]);
function statusBadge(status) {
  const word = asText(status) || "pending";
  return badge(word.replace("_", " "), TONES.get(word));
}
function contentOf(content) {
  const item = asObject(content);
  if (item.type !== "diff")
    return contentBlock(item.type === "content" ? item.content : content);
  return facts(["File", h("code", {}, asText(item.path))], ["Before", typeof item.oldText === "string" && textBlock(item.oldText)], ["After", textBlock(asText(item.newText))]);
}
function toolCallDetails({ locations, rawInput, rawOutput, content }) {
  const paths = asList(locations).map((location2) => asText(asObject(location2).path));
  const known = facts(["Where", paths.length > 0 && h("code", {}, paths.join(", "))], ["Input", rawInput !== undefined && jsonBlock(rawInput)], ["Output", rawOutput !== undefined && jsonBlock(rawOutput)]);
  return [known.hasChildNodes() && known, asList(content).map(contentOf)];
}

class ToolCallView {
  element;
  #call = {};
  #summary = h("summary");
  #details = h("div", "content stack");
  constructor() {
    this.element = h("details", "tool-call card", this.#summary, this.#details);
    this.element.ontoggle = () => this.#showDetails();
  }
  update(changes) {
    const given = Object.entries(changes).filter(([, value]) => value !== null);
    this.#call = { ...this.#call, ...Object.fromEntries(given) };
    const { title, kind, status } = this.#call;
    fill(this.#summary, h("span", "muted", asText(kind) || "tool"), h("span", "name", asText(title)), statusBadge(status));
    this.#showDetails();
  }
  #showDetails() {
    if (!this.element.open)
      return;
    fill(this.#details, toolCallDetails(this.#call));
    if (!this.#details.hasChildNodes())
      fill(this.#details, h("p", "muted", "The agent says no more about it."));
  }
}

// host/inspector/page/chat/questions.ts
function question(title, details, buttons) {
  return h("fieldset", "question stack", h("legend", {}, title), details, h("div", "actions", buttons));
}

class Questions {
  element = h("div", { className: "questions stack", ariaLive: "polite" });
  #answering;
  #permissions = new Map;
  #login;
  #latestList = 0;
  constructor(answering) {
    this.#answering = answering;
  }
  get isWaiting() {
    return this.#permissions.size > 0;
  }
  clear() {
    this.#latestList += 1;
    this.#permissions.clear();
    fill(this.element);
  }
  async showPermissions(agent) {
    this.#latestList += 1;
    const list = this.#latestList;
    const waiting = await agent.permissions();
    if (list !== this.#latestList)
      return;
    for (const [id, element] of this.#permissions) {
      if (waiting.some(({ permissionId }) => permissionId === id))
        continue;
      element.remove();
      this.#permissions.delete(id);
    }
    for (const request of waiting) {
      if (this.#permissions.has(request.permissionId))
        continue;
      const element = this.#permission(agent, request);
      this.element.append(element);
      this.#permissions.set(request.permissionId, element);
    }
  }
  showLogins(agent, failure) {
    this.#login?.remove();
    const methods = asList(failure?.details?.authMethods).map(asObject);
    if (methods.length === 0)
      return;
    const progress = h("p", "muted", "Choose a way, and then send your message again.");
    const logIn = async (methodId) => {
      progress.textContent = "Logging in… The agent may be waiting for you elsewhere, such as in a new window.";
      try {
        await agent.logIn(methodId);
        this.#login?.remove();
      } finally {
        progress.textContent = "That did not work. Choose a way to try again.";
      }
    };
    const buttons = methods.map(({ id, name }) => button(asText(name ?? id), () => this.#answering.run(() => logIn(asText(id)))));
    this.#login = this.element.appendChild(question("The agent needs a login", progress, buttons));
  }
  #permission(agent, request) {
    const { toolCall, options } = asObject(request.permission);
    const subject = asText(asObject(toolCall).title) || "to use a tool";
    const choice = ({ optionId, name, kind }) => {
      const label = asText(name ?? optionId);
      const answer = async () => {
        this.#answering.onAnswered(`You chose “${label}” for: ${subject}`);
        await agent.answer(request, optionId).finally(() => this.showPermissions(agent));
      };
      return button(label, () => this.#answering.run(answer), kind === "allow_once" ? "primary" : "");
    };
    const title = ["It asks for permission: ", h("bdi", {}, subject)];
    return question(title, toolCallDetails(asObject(toolCall)), asList(options).map(asObject).map(choice));
  }
}

// host/inspector/page/chat/turn.ts
var PARAGRAPH_CHARACTERS = 20000;

class TurnView {
  element;
  failure;
  #paragraph;
  #toolCalls = new Map;
  #plan;
  #others;
  constructor(prompt) {
    const text = prompt?.map((block) => asText(asObject(block).text)).join(`
`) ?? "(a long prompt)";
    this.element = h("article", "turn", h("p", "prompt", text));
  }
  show({ type, data, error, dropped }) {
    const event = asObject(data);
    if (type === "gap")
      this.note(`${countOf(Number(dropped), "event is", "events are")} no longer kept.`);
    if (type === "error")
      this.#showFailure(asObject(error));
    if (event.type === "session_update")
      this.#showUpdate(asObject(event.update));
    if (event.type === "completed")
      this.#showEnd(asText(event.stopReason));
  }
  note(text) {
    this.#add(notice("plain", text));
  }
  #add(element) {
    this.#paragraph = undefined;
    return this.element.appendChild(element);
  }
  #showEnd(stopReason) {
    if (stopReason === "cancelled")
      this.note("The turn was cancelled.");
    else if (stopReason !== "end_turn")
      this.#add(notice("warn", "The turn ended with ", h("code", {}, stopReason), "."));
    else if (this.element.children.length === 1)
      this.note("The agent ended its turn without a word.");
  }
  #showFailure({ reason, explanation, message, rpc, details }) {
    this.failure = { code: asText(reason), message: asText(explanation ?? message), rpc, details: asObject(details) };
    this.#add(failureNotice(this.failure));
  }
  #showUpdate(update) {
    const kind = update.sessionUpdate;
    if (kind === "agent_message_chunk")
      this.#showContent("words", update.content);
    else if (kind === "agent_thought_chunk")
      this.#showContent("thought", update.content);
    else if (kind === "tool_call" || kind === "tool_call_update")
      this.#showToolCall(update);
    else if (kind === "plan")
      this.#showPlan(asList(update.entries).map(asObject));
    else
      this.#showOther(update);
  }
  #showContent(className, content) {
    const { type, text } = asObject(content);
    if (type !== "text") {
      this.#add(h("div", {}, contentBlock(content)));
      return;
    }
    if (this.#paragraph?.className !== className || this.#paragraph.text.length > PARAGRAPH_CHARACTERS) {
      const node = new Text;
      this.#add(h("p", className, node));
      this.#paragraph = { className, text: node };
    }
    this.#paragraph.text.appendData(asText(text));
  }
  #showToolCall(update) {
    const id = asText(update.toolCallId);
    const view = this.#toolCalls.get(id) ?? new ToolCallView;
    if (!this.#toolCalls.has(id))
      this.#add(view.element);
    this.#toolCalls.set(id, view);
    view.update(update);
  }
  #showPlan(entries) {
    this.#plan ??= this.#add(h("ol", { className: "plan card", ariaLabel: "Plan" }));
    fill(this.#plan, entries.map(({ content, status }) => h("li", {}, h("span", {}, asText(content)), statusBadge(status))));
  }
  #showOther(update) {
    if (!this.#others) {
      const updates = [];
      const summary = h("span", "muted");
      this.#others = { updates, summary, element: disclosure("other-updates", summary, () => jsonBlock(updates)) };
      this.element.append(this.#others.element);
    }
    const count = this.#others.updates.push(update);
    this.#others.summary.textContent = `${countOf(count, "other update")}, such as ${asText(update.sessionUpdate)}`;
  }
}

// host/inspector/page/chat/session.ts
class Session {
  element = h("div", "turns");
  agent;
  work;
  hasLostTrack = false;
  #listener;
  #id;
  #latestTurn;
  constructor(agent, listener) {
    this.agent = agent;
    this.#listener = listener;
  }
  get isOpen() {
    return this.#id !== undefined;
  }
  async resume() {
    this.hasLostTrack = false;
    await this.#doing("sending", async () => {
      const turns = await this.agent.turns();
      this.#id ??= turns.at(-1)?.agentSessionId;
      fill(this.element);
      for (const turn of turns) {
        if (turn.agentSessionId === this.#id)
          await this.#follow(turn);
      }
    });
  }
  async send(text, folder, onSent) {
    await this.#doing("sending", async () => {
      if (this.#id === undefined) {
        this.#id = await this.agent.newSession(folder);
        this.element.append(h("p", "muted session", "A new session in ", h("code", {}, folder)));
      }
      const turn = await this.agent.prompt(this.#id, text);
      onSent();
      await this.#follow(turn);
    });
  }
  async cancel() {
    if (this.#id === undefined || !this.work)
      return;
    this.#setWork("cancelling");
    await this.agent.cancel(this.#id);
  }
  noteAnswer(answer) {
    this.#latestTurn?.note(answer);
  }
  async #doing(work, steps) {
    this.#setWork(work);
    try {
      await steps();
    } catch (error) {
      this.hasLostTrack = !(error instanceof ApiError);
      this.#listener.onTurnEnded(failureOf(error));
      throw error;
    } finally {
      this.#setWork(undefined);
    }
  }
  #setWork(work) {
    this.work = work;
    this.#listener.onWorkChanged();
  }
  async #follow(turn) {
    const view = new TurnView(turn.prompt);
    this.#latestTurn = view;
    this.element.append(view.element);
    this.#setWork("working");
    await this.agent.follow(turn, (line) => this.#show(line, view));
    this.#listener.onTurnEnded(view.failure);
  }
  #show(line, view) {
    view.show(line);
    const isUpdate = asObject(line.data).type === "session_update";
    if (!isUpdate)
      this.#listener.onQuestionsMayHaveChanged();
  }
}

// host/inspector/page/chat/chat.ts
var STATUSES = {
  sending: "Waiting for the agent…",
  working: "The agent is working…",
  cancelling: "The agent was told to cancel, and has not ended its turn yet. Restart ends it at once."
};
var WARNING = "Your first one opens a session. A real agent may cost money, and may change the files in its folder.";

class ChatView {
  element;
  #feed;
  #session;
  #problem = problemArea();
  #questions = new Questions({
    run: (work) => this.#answer(work),
    onAnswered: (answer) => this.#session?.noteAnswer(answer)
  });
  #composer = new Composer({
    send: (text) => this.#send(text),
    cancel: () => this.#attempt(() => this.#session?.cancel())
  });
  #folder = h("input", { className: "mono", spellcheck: false });
  #newChat = button("New chat", () => this.#beginAfresh(), "small");
  #status = h("span", { className: "muted", role: "status" });
  #sessions = h("div", "sessions");
  #opening = h("div", "opening", placeholder("No messages yet", WARNING), labelled("The session's folder", this.#folder));
  #log = h("div", { className: "log", tabIndex: 0, role: "group", ariaLabel: "The chat so far" });
  constructor(feed) {
    this.#feed = feed;
    fill(this.#log, this.#sessions, this.#opening);
    const footer = [h("div", "actions", this.#status, this.#newChat), this.#composer.element];
    this.element = h("div", "chat", availabilityNotice(feed), this.#log, this.#problem, this.#questions.element, footer);
    feed.on("status", () => this.#onStatus());
  }
  #onStatus() {
    const instance = this.#feed.runningInstance;
    if (!instance?.isAgent) {
      if (this.#feed.connection === "open")
        this.#questions.clear();
      this.#showActivity();
      return;
    }
    this.#folder.value ||= this.#feed.plugin?.workingFolder ?? "";
    const isRestarted = instance.id !== this.#session?.agent.instanceId;
    if (isRestarted && this.#session?.isOpen)
      this.#sessions.append(notice("plain", "The plugin was restarted, so a new session begins here."));
    if (isRestarted)
      this.#addSession(new Agent(instance.id));
    if (isRestarted || this.#session?.hasLostTrack)
      this.#attempt(() => this.#session?.resume());
    this.#refreshPermissions();
  }
  #addSession(agent) {
    this.#session = new Session(agent, {
      onWorkChanged: () => this.#showActivity(),
      onQuestionsMayHaveChanged: () => this.#refreshPermissions(),
      onTurnEnded: (failure) => this.#questions.showLogins(agent, failure)
    });
    this.#sessions.append(this.#session.element);
  }
  #attempt(work) {
    return attempt(this.#problem, async () => work());
  }
  #send(text) {
    const onSent = () => {
      if (this.#composer.input.value === text)
        this.#composer.input.value = "";
      this.#log.scrollTop = 0;
    };
    this.#attempt(() => this.#session?.send(text, this.#folder.value.trim(), onSent));
  }
  async #answer(work) {
    this.#log.focus();
    await this.#attempt(work);
    this.#showActivity();
  }
  async #refreshPermissions() {
    const agent = this.#session?.agent;
    if (agent)
      await this.#questions.showPermissions(agent).catch(() => this.#questions.clear());
    this.#showActivity();
  }
  #beginAfresh() {
    fill(this.#sessions);
    fill(this.#problem);
    if (this.#session)
      this.#addSession(this.#session.agent);
    this.#showActivity();
    this.#composer.input.focus();
  }
  #showActivity() {
    const work = this.#session?.work;
    this.#composer.show({
      canSend: !work && this.#feed.runningInstance !== undefined,
      canCancel: work === "working" || work === "cancelling"
    });
    const isEmpty = this.#sessions.querySelector(".turns > *") === null;
    this.#opening.hidden = !isEmpty;
    this.#sessions.hidden = isEmpty;
    this.#newChat.hidden = isEmpty || work !== undefined;
    const status = this.#statusOf(work);
    if (this.#status.textContent !== status)
      this.#status.textContent = status;
  }
  #statusOf(work) {
    if (!work)
      return "";
    if (work === "working" && this.#questions.isWaiting)
      return "The agent waits for your answer.";
    return STATUSES[work];
  }
}

// host/inspector/page/check.ts
function reportFrame(run) {
  const frame = h("iframe", { src: `report?run=${run}`, title: "The report" });
  frame.onload = () => {
    const report = frame.contentDocument?.body;
    if (!report)
      return;
    const fit = () => frame.style.setProperty("height", `${Math.ceil(report.getBoundingClientRect().height)}px`);
    new ResizeObserver(() => requestAnimationFrame(fit)).observe(report);
  };
  return frame;
}
function outcomeOf({ state, run, reason }) {
  if (state === "done")
    return reportFrame(run);
  if (state === "cancelled")
    return notice("plain", "You cancelled the check, so it has no report.");
  if (state === "failed")
    return notice("bad", h("p", {}, "The check could not run."), textBlock(reason?.trimEnd() ?? ""));
  if (state !== "none")
    return;
  const advice = "Its report appears here, with the cause and the fix of each failure.";
  return h("div", "card", placeholder("No check yet", advice));
}

class Progress {
  #bar = h("progress", { ariaLabel: "Progress of the check" });
  #count = h("strong");
  #running = h("code", "muted");
  element = h("div", "card stack", this.#bar, h("p", "running", this.#count, " ", this.#running));
  show({ progress }) {
    this.#running.textContent = progress?.running.join(", ") ?? "";
    if (!progress) {
      this.#bar.removeAttribute("value");
      this.#count.textContent = "Starting the check…";
      return;
    }
    Object.assign(this.#bar, { max: progress.total, value: progress.done });
    const revision = progress.revision ? ` in revision ${progress.revision}` : "";
    this.#count.textContent = `${progress.done} of ${progress.total} conversations${revision}`;
  }
}
function checkView(feed, credentials) {
  const problem = problemArea();
  const exercise = h("input", { type: "checkbox", autocomplete: "off" });
  const start = () => post("check", { exercise: exercise.checked, credentials: exercise.checked ? credentials.values : {} });
  const run = button("", () => {
    if (feed.check.state === "running")
      attempt(problem, () => post("check/cancel"));
    else if (feed.canRestart)
      attempt(problem, start);
  });
  const download = h("a", { className: "button", href: "report", download: "report.html" }, "Download the report");
  const progress = new Progress;
  const outcome = h("div", "outcome");
  let shown = "";
  feed.on("status", () => {
    const { check } = feed;
    const isRunning = check.state === "running";
    run.textContent = isRunning ? "Cancel the check" : "Run the check";
    run.className = isRunning ? "" : "primary";
    run.ariaDisabled = String(!isRunning && !feed.canRestart);
    download.hidden = check.state !== "done" || feed.connection !== "open";
    progress.element.hidden = !isRunning;
    progress.show(check);
    const latest = `${check.run} ${check.state}`;
    if (shown !== latest)
      fill(outcome, outcomeOf(check));
    shown = latest;
  });
  const settings = h("div", "card stack", h("h2", {}, "Check it against its protocol"), h("p", "muted", "The checker starts the plugin afresh for each rule. This page's own process is stopped meanwhile, and then started again."), h("label", "tick", exercise, h("span", {}, h("strong", {}, "Also call its tools and send prompts"), " (", h("code", {}, "--exercise"), "). ", "The arguments are made up. A tool may change or delete things, and a prompt may cost money.")), h("div", "actions", run, download), problem);
  return h("div", "stack", settings, progress.element, outcome);
}

// host/pages/src/traffic/conversation.ts
class Conversation {
  rows = [];
  #partners = new WeakMap;
  constructor(rows = []) {
    for (const row of rows)
      this.add(row);
  }
  add(row) {
    const request = row.answers === undefined ? undefined : this.rows[this.indexOf(row.answers)];
    if (request && request.number === row.answers) {
      this.#partners.set(request, row).set(row, request);
      row.method = request.method;
    }
    this.rows.push(row);
  }
  replaceOldest(count, ...replacements) {
    this.rows = [...replacements, ...this.rows.slice(count)];
  }
  partnerOf(row) {
    return this.#partners.get(row);
  }
  secondsOf(row) {
    const partner = this.partnerOf(row);
    return partner && Math.abs(partner.at - row.at);
  }
  indexOf(number) {
    return firstIndexFrom(this.rows, number);
  }
}
function firstIndexFrom(rows, number) {
  let low = 0;
  let high = rows.length;
  while (low < high) {
    const middle = low + high >> 1;
    if (rows[middle].number < number)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

// host/inspector/page/feed.ts
var MAX_ROWS = 250000;
var MAX_CHARACTERS = 128 * 1024 * 1024;
var RECONNECT_MILLISECONDS = 1000;

class Feed {
  connection = "connecting";
  plugin;
  check = { state: "none", run: 0 };
  traffic = new Conversation;
  latestFaults = [];
  #listeners = { status: [], traffic: [] };
  #nextRow = 0;
  #characters = 0;
  on(change, listener) {
    this.#listeners[change].push(listener);
    listener();
  }
  get runningInstance() {
    return this.connection === "open" && this.plugin?.state === "running" ? this.plugin.instance : undefined;
  }
  get canRestart() {
    return this.connection === "open" && this.plugin?.state !== "stopping" && this.plugin?.state !== "paused";
  }
  async follow() {
    while (this.connection !== "refused") {
      const error = await readLines("feed", (lines) => this.#take(lines)).catch((thrown) => thrown);
      this.connection = error instanceof ApiError && error.failure.code === "unauthorized" ? "refused" : "lost";
      this.#announce("status");
      await new Promise((resume) => setTimeout(resume, RECONNECT_MILLISECONDS));
    }
  }
  #take(lines) {
    for (const text of lines) {
      const line = text.trimStart().startsWith('{"row"') ? JSON.parse(text) : parseJson(text);
      if ("row" in line) {
        this.#addRow(line.row);
        continue;
      }
      Object.assign(this, line);
      this.latestFaults = this.latestFaults.filter((row) => this.#isSinceStart(row));
      this.connection = "open";
      this.#announce("status");
    }
    this.#announce("traffic");
  }
  #addRow(row) {
    if (row.number < this.#nextRow)
      return;
    if (row.number > this.#nextRow)
      this.traffic.add(gapBefore(row, row.number - this.#nextRow));
    this.traffic.add(row);
    if (row.fault && this.#isSinceStart(row))
      this.latestFaults.push(row);
    this.#nextRow = row.number + 1;
    this.#characters += row.text.length;
    if (this.traffic.rows.length > MAX_ROWS || this.#characters > MAX_CHARACTERS)
      this.#dropOldestTenth();
  }
  #isSinceStart(row) {
    return row.number >= (this.plugin?.firstRow ?? 0);
  }
  #dropOldestTenth() {
    const count = Math.ceil(this.traffic.rows.length / 10);
    const oldestKept = this.traffic.rows[count];
    this.traffic.replaceOldest(count, gapBefore(oldestKept, oldestKept.number));
    this.latestFaults = this.latestFaults.filter((row) => row.number >= oldestKept.number);
    this.#characters = this.traffic.rows.reduce((sum, row) => sum + row.text.length, 0);
  }
  #announce(change) {
    for (const listener of this.#listeners[change])
      listener();
  }
}
function gapBefore(row, count) {
  const text = `${countOf(count, "earlier entry is", "earlier entries are")} no longer kept`;
  return { number: row.number - 1, at: row.at, kind: "note", text };
}

// host/inspector/page/header.ts
var STATES = {
  starting: ["Starting…", "info"],
  running: ["Running", "good"],
  failed: ["Failed", "bad"],
  stopping: ["Stopping…", "info"],
  paused: ["Being checked…", "info"]
};
function stateOf({ connection, plugin }) {
  if (connection === "open" && plugin)
    return STATES[plugin.state];
  return connection === "connecting" ? ["Connecting…", "info"] : ["Disconnected", "warn"];
}
function header(feed, problems) {
  const name = h("h1");
  const dialect = h("span", "dialect");
  const state = h("span", { className: "state", role: "status" });
  const restart = button("Restart", () => {
    if (feed.canRestart)
      attempt(problems, () => post("restart"));
  });
  feed.on("status", () => {
    const manifest = feed.plugin?.manifest;
    name.textContent = manifest?.displayName || feed.plugin?.name || "Plugboard inspector";
    fill(dialect, manifest && badge(manifest.dialect));
    const [word, tone] = stateOf(feed);
    if (state.textContent !== word)
      fill(state, badge(word, tone));
    restart.ariaDisabled = String(!feed.canRestart);
    document.title = `${name.textContent} · Plugboard inspector`;
  });
  return h("div", "identity", name, dialect, state, restart);
}

// host/inspector/page/stderr.ts
var MAX_LINES = 200;
var MAX_LINE_CHARACTERS = 2000;
function stderrCard(feed) {
  const block = codeBlock();
  block.classList.add("tail");
  const silence = h("p", "muted", "It has written no line there since its start.");
  let lines = [];
  let firstRow = -1;
  let nextRow = 0;
  const catchUp = () => {
    const latestStart = feed.plugin?.firstRow ?? 0;
    const isNewStart = firstRow !== latestStart;
    if (isNewStart) {
      firstRow = latestStart;
      nextRow = latestStart;
      lines = [];
    }
    const rows = feed.traffic.rows.slice(feed.traffic.indexOf(nextRow));
    const last = rows.at(-1);
    if (last)
      nextRow = last.number + 1;
    const logged = rows.filter((row) => row.from === "stderr").slice(-MAX_LINES);
    if (logged.length === 0 && !isNewStart)
      return;
    lines = [...lines, ...logged.map((row) => shortened(row.text, MAX_LINE_CHARACTERS))].slice(-MAX_LINES);
    fill(block, h("span", {}, lines.join(`
`)));
    block.hidden = lines.length === 0;
    silence.hidden = lines.length > 0;
  };
  feed.on("traffic", oncePerFrame(catchUp));
  return h("div", "card stack", h("h2", {}, "Stderr"), block, silence);
}

// host/inspector/page/overview.ts
function linkTo(view, text, { isPrimary = false } = {}) {
  return h("a", { href: `#${view}`, className: isPrimary ? "button primary" : "button" }, text);
}
function runningState({ pid, tools, isAgent, terms }) {
  return [
    h("h2", {}, "It is running"),
    facts(["Process", pid > 0 ? String(pid) : "A new one for each call"], [
      "Offers",
      [
        tools && countOf(asList(tools).length, "tool"),
        isAgent && "an agent",
        !tools && !isAgent && "methods of its own"
      ]
    ], ["Agreed on", terms && disclosure("", `Revision ${asText(terms.protocolVersion)}`, () => jsonBlock(terms))]),
    h("div", "actions", tools && linkTo("tools", "Call a tool", { isPrimary: true }), isAgent && linkTo("chat", "Chat with it", { isPrimary: true }), linkTo("requests", "Send a request", { isPrimary: !tools && !isAgent }), linkTo("check", "Check it"))
  ];
}
function stateOf2({ state, instance, failure, waiting }) {
  if (state === "running" && instance)
    return runningState(instance);
  if (state === "paused")
    return [h("h2", {}, "It is stopped for a check"), h("p", {}, "It starts again after that.")];
  if (!failure)
    return [
      h("h2", {}, `It is ${state}…`),
      h("progress", { ariaLabel: state }),
      waiting && h("p", {}, capitalised(waiting))
    ];
  return [
    h("h2", {}, instance ? "It has failed" : "It could not be started"),
    failureNotice({ ...failure, outcome: undefined, stderr: undefined }),
    h("p", {}, "Mend it and press Restart. A check often names the cause, and how to fix it."),
    h("div", "actions", linkTo("check", "Check it", { isPrimary: true }), linkTo("traffic", "See the traffic"))
  ];
}
function quotedWord(word) {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
function manifestOf(manifest) {
  if (!manifest)
    return h("p", "muted", "It could not be read.");
  const { id, version, dialect, command, cwd, variables, file, text } = manifest;
  return [
    facts(["Id", h("code", {}, id)], ["Version", file && version], ["Dialect", dialect], ["Command", codeBlock(command.map(quotedWord).join(" "))], ["Runs in", h("code", {}, cwd)], ["Sets", variables.length > 0 && h("code", {}, variables.join(", "))], ["Read from", file ? h("code", {}, file) : "The command line"]),
    text && textBlock(text.trimEnd())
  ];
}
function faultNotice(row, traffic) {
  if (!row)
    return;
  const show = button("Show the place", () => traffic.show(row), "small");
  return notice("warn", h("p", {}, `It broke the protocol: ${row.fault?.message}`), show);
}
function overview(feed, traffic) {
  const state = h("div", "stack", h("h2", {}, "Connecting to the inspector…"));
  const fault = h("div", "availability");
  const manifest = h("div", "stack");
  let shownStatus = "";
  let shownFault;
  feed.on("traffic", () => {
    if (feed.latestFaults[0] === shownFault)
      return;
    shownFault = feed.latestFaults[0];
    fill(fault, faultNotice(shownFault, traffic));
  });
  feed.on("status", () => {
    const status = JSON.stringify(feed.plugin);
    if (!feed.plugin || status === shownStatus)
      return;
    shownStatus = status;
    fill(state, stateOf2(feed.plugin));
    fill(manifest, manifestOf(feed.plugin.manifest));
  });
  return h("div", "columns", h("div", "stack", h("div", "card stack", state, fault), stderrCard(feed)), h("div", "card stack", h("h2", {}, "Manifest"), manifest));
}

// host/pages/src/traffic/row.ts
function isMessage(row) {
  return row.kind !== "text" && row.kind !== "end" && row.kind !== "note";
}
function writerOf(row, names) {
  if (row.from === undefined)
    return "";
  return row.from === "stderr" ? "stderr" : names[row.from];
}

// host/pages/src/traffic/detail.ts
function titleOf(row, names) {
  if (row.kind === "note")
    return "A note from Plugboard";
  if (row.from === "stderr")
    return "A line of stderr";
  const kinds = {
    request: "Request",
    response: "Reply",
    error: "Error reply",
    notification: "Notification",
    text: "Output",
    end: "End"
  };
  return `${kinds[row.kind]} ${row.kind === "end" ? "of" : "from"} the ${writerOf(row, names)}`;
}
function remarksOn(row, conversation) {
  const seconds = conversation.secondsOf(row);
  const remarks = [`at ${row.at.toFixed(3)} s`];
  if (seconds !== undefined)
    remarks.push(`answered in ${formatDuration(seconds)}`);
  else if (row.kind === "request")
    remarks.push("no reply");
  if (row.writes)
    remarks.push(row.writes);
  if (row.cut) {
    const [start, end, size] = [row.cut.start, row.cut.end, row.cut.size].map(formatCount);
    remarks.push(`only bytes ${start} to ${end} of ${size}`);
  }
  return remarks.join(" · ");
}
function faultOf({ fault }) {
  if (!fault)
    return;
  const place = fault.byte === undefined ? "Fault: " : `Fault at byte ${formatCount(fault.byte)}: `;
  return notice("bad", h("strong", {}, place), fault.message);
}
function asSent(row) {
  const block = codeBlock(markedText(row.kind === "note" ? capitalised(row.text) : row.text, row.fault?.mark));
  const mark = block.querySelector("mark");
  if (mark)
    new ResizeObserver(() => block.scrollTo(0, mark.offsetTop - block.clientHeight / 2)).observe(block);
  return block;
}
function detailOf(row, conversation, names, actions) {
  const json = isMessage(row) && row.fault?.mark === undefined ? parseIfJson(row.text) : undefined;
  const body = h("div", "body", json === undefined ? asSent(row) : jsonBlock(json));
  const rawSwitch = h("button", { type: "button", className: "small", ariaPressed: "false" }, "As sent");
  rawSwitch.onclick = () => {
    const isRaw = rawSwitch.ariaPressed === "false";
    rawSwitch.ariaPressed = String(isRaw);
    fill(body, isRaw ? asSent(row) : jsonBlock(json));
  };
  const partner = conversation.partnerOf(row);
  return [
    h("div", "title", h("strong", {}, titleOf(row, names)), row.method && h("code", {}, row.method)),
    h("p", "muted", remarksOn(row, conversation)),
    h("div", "actions", partner && button(row.kind === "request" ? "Its reply" : "Its request", () => actions.goTo(partner), "small"), json !== undefined && rawSwitch, copyButton("this entry", row.text), button("Close", actions.close, "small")),
    faultOf(row),
    body
  ];
}

// host/pages/src/traffic/line.ts
var PREVIEW_CHARACTERS = 300;
var CHARACTERS_BEFORE_MARK = 20;
var MAX_PARSED_CHARACTERS = 20000;
function contentOf2(message) {
  const content = message.params ?? message.error ?? message.result;
  if (!isObject(content))
    return JSON.stringify(content) ?? "";
  const { _meta, ...rest } = content;
  return JSON.stringify({ ...rest, _meta });
}
function previewOf(row) {
  if (row.fault?.mark !== undefined)
    return markedText(row.text, row.fault.mark, CHARACTERS_BEFORE_MARK);
  const message = isMessage(row) && row.text.length <= MAX_PARSED_CHARACTERS ? parseIfJson(row.text) : undefined;
  return (isObject(message) ? contentOf2(message) : row.text).slice(0, PREVIEW_CHARACTERS);
}
function writerWithArrow(row, names) {
  const arrow = (text) => h("span", { ariaHidden: "true" }, text);
  return [row.from === "plugin" && arrow("← "), writerOf(row, names), row.from === "host" && arrow(" →")];
}
function subjectOf(row, conversation) {
  const isReply = row.kind === "response" || row.kind === "error";
  const seconds = isReply ? conversation.secondsOf(row) : undefined;
  return [
    row.fault && badge("fault", "bad"),
    row.kind === "error" && !row.fault && badge("error", "warn"),
    isReply && h("span", "muted", row.method ? "re:" : "reply"),
    row.method && h("span", "method", row.method),
    seconds !== undefined && h("span", "duration", formatDuration(seconds))
  ];
}
function lineOf(row, conversation, names) {
  return h("div", { className: `line ${row.kind} from-${row.from ?? "nobody"}${row.fault ? " faulty" : ""}`, role: "option" }, h("span", "time", row.at.toFixed(3)), h("span", "writer", writerWithArrow(row, names)), (isMessage(row) || row.fault) && h("span", "subject", subjectOf(row, conversation)), h("span", "preview", previewOf(row)));
}

// host/pages/src/traffic/list.ts
var LINES_BEYOND_VIEW = 10;

class RowList {
  element = h("div", { className: "lines", role: "listbox", ariaLabel: "Traffic", tabIndex: 0 });
  isFollowing = false;
  #owner;
  #sizer = h("div", "sizer");
  #rows = [];
  #lines = new Map;
  #selected;
  #partner;
  #mustRevealSelected = false;
  #scrollTop = 0;
  #drawSoon = oncePerFrame(() => this.#draw());
  constructor(owner) {
    this.#owner = owner;
    this.element.append(this.#sizer);
    this.element.onscroll = () => this.#onScroll();
    this.element.onkeydown = (event) => this.#onKey(event);
    new ResizeObserver(() => {
      this.#mustRevealSelected ||= this.#selected !== undefined && this.#lines.has(this.#selected);
      this.#drawSoon();
    }).observe(this.element);
  }
  show(rows) {
    this.#mustRevealSelected ||= rows !== this.#rows && !this.isFollowing;
    this.#rows = rows;
    this.element.style.setProperty("--count", String(rows.length));
    this.#drawSoon();
  }
  select(row, partner) {
    if (row && row !== this.#selected) {
      this.isFollowing = false;
      this.#mustRevealSelected = true;
    }
    this.#selected = row;
    this.#partner = partner;
    this.#drawSoon();
  }
  follow() {
    this.isFollowing = true;
    this.#drawSoon();
  }
  get #lineHeight() {
    return Number.parseFloat(getComputedStyle(this.element).getPropertyValue("--line-height"));
  }
  get #selectedIndex() {
    const index = this.#selected ? firstIndexFrom(this.#rows, this.#selected.number) : -1;
    return this.#rows[index] === this.#selected ? index : -1;
  }
  #onScroll() {
    const { scrollTop, clientHeight, scrollHeight } = this.element;
    if (clientHeight === 0 || scrollTop === this.#scrollTop)
      return;
    this.#scrollTop = scrollTop;
    this.isFollowing = !this.#selected && scrollTop + clientHeight >= scrollHeight - this.#lineHeight;
    this.#drawSoon();
  }
  #onKey(event) {
    const page = Math.floor(this.element.clientHeight / this.#lineHeight);
    const steps = {
      ArrowDown: 1,
      ArrowUp: -1,
      PageDown: page,
      PageUp: -page,
      End: Infinity,
      Home: -Infinity
    };
    const step = steps[event.key];
    if (step === undefined)
      return;
    event.preventDefault();
    const from = this.#selectedIndex >= 0 ? this.#selectedIndex : Math.ceil(this.#scrollTop / this.#lineHeight) - 1;
    const row = this.#rows[Math.max(0, Math.min(this.#rows.length - 1, from + step))];
    if (row)
      this.#owner.onChoice(row);
  }
  #wantedScrollTop(lineHeight, viewHeight) {
    if (this.isFollowing)
      return this.#rows.length * lineHeight;
    if (!this.#mustRevealSelected || this.#selectedIndex < 0)
      return this.#scrollTop;
    const top = this.#selectedIndex * lineHeight;
    const nearest = Math.max(top + lineHeight - viewHeight, Math.min(top, this.#scrollTop));
    return Math.abs(nearest - this.#scrollTop) > lineHeight ? top - (viewHeight - lineHeight) / 2 : nearest;
  }
  #draw() {
    const viewHeight = this.element.clientHeight;
    if (viewHeight === 0)
      return;
    const lineHeight = this.#lineHeight;
    const wanted = this.#wantedScrollTop(lineHeight, viewHeight);
    if (wanted !== this.element.scrollTop)
      this.element.scrollTop = wanted;
    this.#scrollTop = this.element.scrollTop;
    this.#mustRevealSelected = false;
    const first = Math.max(0, Math.floor(this.#scrollTop / lineHeight) - LINES_BEYOND_VIEW);
    const end = Math.ceil((this.#scrollTop + viewHeight) / lineHeight) + LINES_BEYOND_VIEW;
    this.#showLines(first, this.#rows.slice(first, end));
  }
  #showLines(firstIndex, rows) {
    const lines = new Map(rows.map((row) => [row, this.#lines.get(row) ?? this.#newLine(row)]));
    for (const [row, line] of this.#lines) {
      if (!lines.has(row))
        line.remove();
    }
    this.#lines = lines;
    for (const [offset, [row, line]] of [...lines].entries()) {
      line.style.setProperty("--index", String(firstIndex + offset));
      line.ariaPosInSet = String(firstIndex + offset + 1);
      line.ariaSetSize = String(this.#rows.length);
      line.ariaSelected = String(row === this.#selected);
      line.classList.toggle("partner", row === this.#partner);
      const inItsPlace = this.#sizer.children[offset] ?? null;
      if (inItsPlace !== line)
        this.#sizer.insertBefore(line, inItsPlace);
    }
    const active = this.#selected && lines.get(this.#selected);
    if (active)
      this.element.setAttribute("aria-activedescendant", active.id);
    else
      this.element.removeAttribute("aria-activedescendant");
  }
  #newLine(row) {
    return Object.assign(this.#owner.lineOf(row), { id: newId(), onclick: () => this.#owner.onChoice(row) });
  }
}

// host/pages/src/traffic/view.ts
var KINDS = [
  ["Everything", () => true],
  ["Messages", isMessage],
  ["Stderr", (row) => row.from === "stderr"],
  ["Errors", (row) => row.kind === "error"],
  ["Faults", (row) => row.fault !== undefined]
];
function rowHas(row, words) {
  return [row.text, row.method, row.fault?.message].some((text) => text?.toLowerCase().includes(words));
}

class TrafficView {
  element;
  selected;
  #conversation;
  #names;
  #list;
  #search = searchBox("Search the traffic", () => this.#filterAfresh());
  #kind = h("select", { ariaLabel: "Show", onchange: () => this.#filterAfresh() });
  #count = h("span", "count muted");
  #nothing = h("div", "nothing");
  #detail = h("div", { className: "detail", role: "group", ariaLabel: "The selected entry", hidden: true });
  #shownPartner;
  #filtered = { from: [], count: 0, matches: [] };
  constructor(conversation, names, tools) {
    this.#conversation = conversation;
    this.#names = names;
    this.#list = new RowList({
      lineOf: (row) => lineOf(row, conversation, names),
      onChoice: (row) => this.select(row)
    });
    fill(this.#kind, KINDS.map(([name]) => h("option", {}, name)));
    this.element = h("div", "traffic", h("div", "toolbar", this.#search, this.#kind, this.#count, tools), h("div", "panes", this.#list.element, this.#nothing, this.#detail));
    this.refresh();
  }
  refresh() {
    const { rows } = this.#conversation;
    if (this.#filtered.from !== rows)
      this.#filtered = { from: rows, count: 0, matches: [] };
    const { matches } = this.#filtered;
    const words = this.#search.value.trim().toLowerCase();
    const includes = KINDS[this.#kind.selectedIndex]?.[1];
    for (const row of rows.slice(this.#filtered.count)) {
      if (includes?.(row) && (words === "" || rowHas(row, words)))
        matches.push(row);
    }
    this.#filtered.count = rows.length;
    const total = countOf(rows.length, "entry", "entries");
    this.#count.textContent = matches.length < rows.length ? `${formatCount(matches.length)} of ${total}` : total;
    this.#list.show(matches);
    this.#showIfEmpty(matches.length === 0);
    if (this.selected && this.#conversation.partnerOf(this.selected) !== this.#shownPartner)
      this.select(this.selected);
  }
  select(row) {
    const hadFocus = this.#detail.contains(document.activeElement);
    this.selected = row;
    this.#shownPartner = row && this.#conversation.partnerOf(row);
    this.#list.select(row, this.#shownPartner);
    this.#detail.hidden = !row;
    const actions = { goTo: (other) => this.goTo(other), close: () => this.select(undefined) };
    fill(this.#detail, row && detailOf(row, this.#conversation, this.#names, actions));
    if (hadFocus)
      this.#list.element.focus();
  }
  goTo(row) {
    if (!this.#filtered.matches.includes(row))
      this.searchFor("");
    this.select(row);
  }
  searchFor(words) {
    this.#search.value = words;
    this.#kind.selectedIndex = 0;
    this.#filterAfresh();
  }
  follow() {
    this.select(undefined);
    this.#list.follow();
  }
  #filterAfresh() {
    this.#filtered.from = [];
    this.refresh();
  }
  #showIfEmpty(isEmpty) {
    this.#list.element.hidden = isEmpty;
    this.#nothing.hidden = !isEmpty;
    const reason = this.#conversation.rows.length === 0 ? "no-rows" : "no-match";
    if (!isEmpty || this.#nothing.dataset.reason === reason)
      return;
    this.#nothing.dataset.reason = reason;
    const showAll = () => {
      this.searchFor("");
      this.#search.focus();
    };
    fill(this.#nothing, reason === "no-rows" ? placeholder("No traffic yet", "Messages and stderr appear here as they pass.") : placeholder("No entry matches", button("Show everything", showAll)));
  }
}

// host/inspector/page/traffic.ts
class LiveTraffic {
  counter = h("span");
  #feed;
  #view;
  constructor(feed) {
    this.#feed = feed;
    const download = h("a", { className: "button", href: "transcript", download: "transcript.jsonl" }, "Download");
    download.title = "The transcript of one process: that of the selected entry, or else the latest";
    download.onclick = () => {
      download.href = this.#view.selected ? `transcript?row=${this.#view.selected.number}` : "transcript";
    };
    const latest = button("Follow the latest", () => this.#view.follow());
    this.#view = new TrafficView(feed.traffic, { host: "host", plugin: "plugin" }, [latest, download]);
    this.#view.follow();
    const refresh = oncePerFrame(() => {
      this.#view.refresh();
      const faults = feed.latestFaults.length;
      fill(this.counter, faults > 0 && [" ", badge(countOf(faults, "fault"), "bad")]);
      download.hidden = feed.connection !== "open" || !feed.traffic.rows.some((row) => row.from);
    });
    feed.on("traffic", refresh);
    feed.on("status", refresh);
  }
  get element() {
    return this.#view.element;
  }
  showRequestFrom(number) {
    const { traffic } = this.#feed;
    const later = traffic.rows.slice(traffic.indexOf(number));
    const row = later.find(({ from, kind }) => from === "host" && kind === "request") ?? later[0];
    if (row)
      this.show(row);
  }
  show(row) {
    location.hash = "traffic";
    this.#view.goTo(row);
  }
}

// host/inspector/page/views.ts
class Views {
  links = h("nav", { ariaLabel: "Views" });
  element = h("main");
  #views = new Map;
  constructor(views) {
    for (const { name, element, counter } of views) {
      const address = `#${name.toLowerCase()}`;
      const link = h("a", { href: address }, name, counter);
      const section = h("section", { className: `view ${name.toLowerCase()}-view`, ariaLabel: name, tabIndex: 0 }, element);
      this.#views.set(address, { link, element: section });
      this.links.append(link);
      this.element.append(section);
    }
    addEventListener("hashchange", () => this.#showChosen());
    this.#showChosen();
  }
  offer(name, isOffered) {
    const view = this.#views.get(`#${name.toLowerCase()}`);
    if (view)
      view.link.hidden = !isOffered;
    this.#showChosen();
  }
  #showChosen() {
    const wanted = this.#views.get(location.hash);
    const chosen = wanted && !wanted.link.hidden ? wanted : this.#views.values().next().value;
    for (const view of this.#views.values()) {
      view.element.hidden = view !== chosen;
      view.link.ariaCurrent = view === chosen ? "page" : null;
    }
  }
}

// host/inspector/page/main.ts
if (!("rawJSON" in JSON)) {
  fill(document.body, placeholder("This browser is too old", "The inspector needs JSON.rawJSON, to keep the digits of long numbers."));
  throw new Error("JSON.rawJSON is missing");
}
var feed = new Feed;
var credentials = new Credentials;
var traffic = new LiveTraffic(feed);
var views = new Views([
  { name: "Overview", element: overview(feed, traffic) },
  { name: "Tools", element: new ToolsView(feed, traffic, credentials).element },
  { name: "Chat", element: new ChatView(feed).element },
  { name: "Requests", element: requestsView(feed, traffic) },
  { name: "Traffic", element: traffic.element, counter: traffic.counter },
  { name: "Check", element: checkView(feed, credentials) }
]);
views.offer("Tools", false);
views.offer("Chat", false);
feed.on("status", () => {
  const instance = feed.runningInstance;
  if (!instance)
    return;
  views.offer("Tools", instance.tools !== undefined);
  views.offer("Chat", instance.isAgent);
});
var problem = problemArea();
fill(document.body, h("header", {}, header(feed, problem), views.links, connectionNotice(feed), problem), views.element);
feed.follow();
