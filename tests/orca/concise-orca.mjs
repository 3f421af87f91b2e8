// An ORCA_BIN that prints the concise view unless it gets --full. It runs the older mock, in MOCK, and shares no code
// with the mock's own concise view.
import { spawnSync } from "node:child_process";

const words = process.argv.slice(2);
const isOrchestration = words[0] === "orchestration";
const forwarded = isOrchestration ? words.filter((word) => word !== "--full") : words;
const ran = spawnSync(process.env.MOCK, forwarded, { encoding: "utf8", maxBuffer: Infinity });
if (ran.signal) process.kill(process.pid, ran.signal);

const worker = (row) => ({ dispatchId: row.dispatchId, taskId: row.taskId, state: row.workerState });
const views = {
  "run-create": ({ run }) => ({ runId: run.id, objective: run.objective }),
  "run-show": ({ run }) => ({ runId: run.id, objective: run.objective }),
  "run-list": ({ runs }) => ({ runs: runs.map(({ id, objective }) => ({ id, objective })) }),
  "task-list": ({ tasks }) => ({ tasks: tasks.map(({ id, status }) => ({ id, status })) }),
  "worker-start": ({ dispatchId, taskId, state }) => ({ dispatchId, taskId, state }),
  "worker-show": ({ dispatch, worker: { state, stage } }) => ({ dispatchId: dispatch.id, state, stage }),
  "worker-list": ({ workers, scope }) => ({ workers: workers.map(worker), scope }),
  send: ({ message }) => ({ messageId: message.id }),
  reply: ({ message }) => ({ messageId: message.id }),
  check: ({ messages }) => ({ messages: messages.map(({ id, type, body }) => ({ id, type, body })) }),
};

process.exitCode = ran.status;
if (!isOrchestration || words.includes("--full") || !ran.stdout.includes('"ok": true')) {
  process.stdout.write(ran.stdout);
} else {
  const { result } = JSON.parse(ran.stdout);
  console.log(JSON.stringify({ ok: ran.status === 0, result: views[words[1]]?.(result) ?? result }));
}
