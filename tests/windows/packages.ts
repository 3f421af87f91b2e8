// The files of a release for Windows, as they reach a user.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { home, installed, nodeFolder, onWindows, releaseFile, run, wine, write } from "./machine.ts";

const PARTS_OF_WINDOWS = ["advapi32", "bcrypt", "crypt32", "kernel32", "msvcrt", "mswsock", "ntdll", "ws2_32"];
const CHECK_OF_MOCK = ["--only", "initialize/*", "--dialect", "executa", "--", "plugboard-mock", "executa"];

export function needsNoOtherDll(): void {
  const programs = readdirSync(join(installed, "bin"));
  for (const name of ["plugboard", "plugboard-check", "plugboard-mock", "plugboard-orca"])
    assert.ok(programs.includes(`${name}.exe`), name);
  for (const program of programs) {
    const headers = execFileSync("x86_64-w64-mingw32-objdump", ["-p", join(installed, "bin", program)], {
      encoding: "utf8",
      maxBuffer: 1 << 28,
    });
    const needed = [...headers.matchAll(/DLL Name: (.*)\.dll/gi)].map(([, name = ""]) => name.toLowerCase());
    assert.ok(needed.length > 0 && needed.every((name) => PARTS_OF_WINDOWS.includes(name)), `${program}: ${needed}`);
  }
}

// Node cannot write to a pipe that is not Wine's own. Pip makes Wine start its desktop, which would keep a pipe open.
async function runToFile(line: string, folder: string, ...words: string[]): Promise<void> {
  write(join(folder, "install.cmd"), `@${line} >install.log 2>&1 <NUL\r\n`);
  const { status } = await run(["wine", "cmd", "/c", "install.cmd", ...words], folder);
  assert.equal(status, 0, readFileSync(join(folder, "install.log"), "utf8"));
}

// By npm on Windows, which writes the batch files that start the programs.
export async function installsWithNpm(): Promise<void> {
  const project = join(home, "npm project");
  write(join(project, "package.json"), '{"private": true}');
  const npm = onWindows(join(nodeFolder, "node_modules/npm/bin/npm-cli.js"));
  const tarball = onWindows(releaseFile(/^plugboard-windows-.*\.tgz$/));
  await runToFile("node %1 install --offline --no-audit %2", project, npm, tarball);
  assert.match(
    await wine(["cmd", "/c", "node_modules\\.bin\\plugboard-check.cmd", ...CHECK_OF_MOCK], project),
    /^CONF/m,
  );
}

export async function installsWithPip(): Promise<void> {
  // In two steps, as venv would read ensurepip's output from a pipe.
  await runToFile("python -m venv --without-pip venv", home);
  await runToFile("venv\\Scripts\\python -m ensurepip", home);
  await runToFile("venv\\Scripts\\pip3 install --no-index %1", home, onWindows(releaseFile(/win_amd64\.whl$/)));
  assert.match(await wine(["venv\\Scripts\\plugboard-check.exe", ...CHECK_OF_MOCK]), /^CONF/m);
}

export async function checksOrcaPlugin(): Promise<void> {
  Object.assign(process.env, { ORCA_BIN: "plugboard-mock-orca", MOCK_ORCA_DIR: onWindows(join(home, "orca")) });
  assert.match(await wine(["plugboard-check.exe", "--dialect", "webcodex", "--", "plugboard-orca"]), /^CONFORMANT/m);
}
