/** The systems for which the program is built, as `/download/<target>` names them. */
export const targets = ["darwin-arm64", "darwin-x64", "linux-arm64", "linux-x64", "windows-x64"] as const;

export const thisTarget = `${process.platform.replace("win32", "windows")}-${process.arch}`;

/** A build's name in a releases folder. */
export const releaseName = (target: string): string =>
  `agentparty-${target}${target.startsWith("windows") ? ".exe" : ""}`;

export async function sha256(path: string): Promise<string> {
  const hasher = new Bun.SHA256();
  for await (const bytes of Bun.file(path).stream()) hasher.update(bytes);
  return hasher.digest("hex");
}
