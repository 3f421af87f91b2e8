// The little of Plugboard's REST API that a chat needs. /openapi.json has all of these shapes in full.

/**
 * @typedef {{id: string, name: string}} AuthMethod
 * @typedef {{message: string, explanation?: string, details?: {authMethods?: AuthMethod[]}}} Problem
 * @typedef {Problem & {code: string}} Failure
 * @typedef {{type: string, text?: string}} Block
 * @typedef {{turnId: string, prompt?: Block[]}} Turn
 * @typedef {{sessionUpdate: string, content?: Block, toolCallId?: string, title?: string, status?: string}} Update
 * @typedef {{title?: string, rawInput?: object, content?: object, locations?: object}} ToolCall
 * @typedef {{toolCall: ToolCall, options: {optionId: string, name: string}[]}} Permission
 * @typedef {{type: "session_update", update: Update} | {type: "permission_request"}
 *   | {type: "completed", stopReason: string}} TurnEvent
 * @typedef {{type: "data", data: TurnEvent} | {type: "gap", dropped: number} | {type: "end"}
 *   | {type: "error", error: Problem}} Line
 */

export class ApiError extends Error {
  /** @param {Failure} failure */
  constructor(failure) {
    super(failure.message);
    this.failure = failure;
  }
}

export class Api {
  /**
   * @param {string} host
   * @param {string} token
   */
  constructor(host, token) {
    this.host = host.replace(/\/$/, "");
    this.token = token;
  }

  /**
   * A POST if there is a body, and else a GET.
   * @template Reply
   * @param {string} path
   * @param {object} [body]
   * @returns {Promise<Reply>}
   */
  async request(path, body) {
    const response = await fetch(this.host + path, {
      method: body ? "POST" : "GET",
      headers: this.token ? { Authorization: `Bearer ${this.token}` } : {},
      body: body && JSON.stringify(body),
    }).catch(() => {
      // A browser does not tell a page which of the two it was.
      throw new Error(`Cannot reach ${this.host}. Is it running, with --allow-origin ${location.origin}?`);
    });
    if (response.status === 401 && !this.token) throw new Error("This host needs its token.");
    const reply = await response.json();
    if (!response.ok) throw new ApiError(reply.error);
    return reply;
  }

  /**
   * Hands over each line of a detached turn, from its first to its last.
   * @param {string} path
   * @param {(line: Line) => void} onLine
   * @param {(isUp: boolean) => void} onConnection
   * @returns {Promise<void>}
   */
  async follow(path, onLine, onConnection) {
    let after = "0"; // The number of the last line that has come.
    while (true) {
      // EventSource sends no headers, so a short-lived ticket stands in for the token.
      /** @type {{ticket: string}} */
      const { ticket } = await this.request("/api/tickets", { path });
      const source = new EventSource(`${this.host}${path}?${new URLSearchParams({ ticket, after })}`);
      let hasOpened = false;
      /** @type {boolean} */
      const hasEnded = await new Promise((resolve) => {
        source.onopen = () => {
          hasOpened = true;
          onConnection(true);
        };
        source.onmessage = (message) => {
          /** @type {Line} */
          const line = JSON.parse(message.data);
          after = message.lastEventId;
          onLine(line);
          if (line.type === "end" || line.type === "error") resolve(true);
        };
        // It reconnects by itself, until the host refuses it, as it does once the ticket has expired.
        source.onerror = () => {
          if (source.readyState === EventSource.CLOSED) resolve(false);
          else onConnection(false);
        };
      });
      source.close();
      if (hasEnded) return;
      if (!hasOpened) throw new Error("The host no longer has this turn. If it was restarted, begin a new chat.");
    }
  }
}
