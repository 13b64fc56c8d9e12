import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Environment } from "../home.ts";

const windows = process.platform === "win32";
const graceMs = 3000;

// Its stdin closes when we die, even by SIGKILL. Windows needs none: children there share our job object.
const warden = 'read _; kill -TERM -"$1" && sleep 3 && kill -KILL -"$1"';

export const locate = (program: string, env: Environment = process.env, cwd?: string): string | null =>
  Bun.which(program, { PATH: env.PATH ?? env.Path ?? "", cwd });

/** On Windows npm installs a `.cmd` file, whose shell would mangle our arguments. This is what it starts. */
export function unshimmed(path: string): string[] {
  const target = /\.cmd$/i.test(path) && readFileSync(path, "utf8").match(/"%dp0%\\([^"]+)"\s+%\*/)?.[1];
  if (!target) return [path];
  const program = join(dirname(path), ...target.split("\\"));
  return /\.exe$/i.test(program) ? [program] : ["node", program];
}

interface Place {
  cwd: string;
  env: Environment;
  /** What the program leaves running when it ends by itself is the user's own business. */
  spare?: boolean;
}

/** A program and all that it starts. None of them outlives the program, or the doorbell. */
export class Group {
  readonly child: Bun.Subprocess<"pipe", "pipe", "pipe">;
  /** The program's exit code, with death by a signal counted as a shell does. */
  readonly exited: Promise<number>;
  #over = false;
  #interrupted = false;

  constructor([path = "", ...args]: string[], { spare, ...options }: Place) {
    this.child = Bun.spawn([...unshimmed(path), ...args], {
      ...options,
      stdio: ["pipe", "pipe", "pipe"],
      detached: !windows,
      windowsHide: true,
    });
    const watching = windows
      ? undefined
      : Bun.spawn(["/bin/sh", "-c", warden, "warden", `${this.child.pid}`], {
        stdio: ["pipe", "ignore", "ignore"],
        detached: true,
      });
    this.exited = this.child.exited.finally(() => {
      if (!windows && (!spare || this.#interrupted)) this.kill();
      this.#over = true;
      watching?.kill("SIGKILL");
    });
  }

  /** Asks first, so that a CLI can save its conversation and end the commands that it runs. */
  interrupt(): void {
    this.#interrupted = true;
    this.#signal("SIGTERM");
    setTimeout(() => this.kill(), graceMs).unref();
  }

  kill(): void {
    this.#signal("SIGKILL");
  }

  /** Gives the program its whole input. It is free not to read it. */
  async feed(input: string): Promise<void> {
    try {
      await this.child.stdin.write(input);
      await this.child.stdin.end();
    } catch { /* It exited first, and its exit code tells why. */ }
  }

  /** Reads a stream to its end. A process that left the group may hold it open, and is not waited for. */
  async read(stream: "stdout" | "stderr", take: (text: string) => void): Promise<void> {
    const reader = this.child[stream].pipeThrough(new TextDecoderStream()).getReader();
    this.exited.then(() => setTimeout(() => reader.cancel().catch(() => {}), 1000).unref());
    for (let part = await reader.read(); !part.done; part = await reader.read()) take(part.value);
  }

  #signal(signal: NodeJS.Signals): void {
    if (this.#over) return;
    try {
      if (!windows) process.kill(-this.child.pid, signal);
      else {Bun.spawn(["taskkill", "/T", "/F", "/PID", `${this.child.pid}`], {
          stdio: ["ignore", "ignore", "ignore"],
        });}
    } catch { /* The group is empty already. */ }
  }
}
