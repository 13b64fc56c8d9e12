import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { flatten } from "../../protocol/text.ts";
import { refuse } from "./errors.ts";

export interface Worktree {
  path: string;
  branch: string;
  /** The commit that it began at. */
  base: string;
  /** The repository's git folder. */
  repository: string;
}

export interface Kept {
  worktree?: string;
  branch?: string;
  reason?: string;
}

async function git(folder: string, ...args: string[]): Promise<{ ok: boolean; output: string }> {
  if (!Bun.which("git")) throw refuse.WORKTREE_FAILED({ problem: "git is not on the doorbell's PATH." });
  // A doorbell started from a git hook would otherwise work on that hook's repository.
  const env = { ...process.env, GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };
  const child = Bun.spawn(["git", "-C", folder, ...args], { env, stderr: "pipe", windowsHide: true });
  const [output, complaint, code] = await Promise.all([
    new Response(child.stdout).text(),
    new Response(child.stderr).text(),
    child.exited,
  ]);
  return code === 0 ? { ok: true, output: output.trimEnd() } : { ok: false, output: flatten(complaint) };
}

/** Checks `base` out at `path`, on a new branch. `cwd` is the place in it that matches `folder`. */
export async function addWorktree(folder: string, base: string, path: string, branch: string) {
  const found = await git(folder, "rev-parse", "--path-format=absolute", "--git-common-dir", "--show-prefix");
  if (!found.ok) throw refuse.NOT_A_REPOSITORY({ path: folder });
  const [repository = "", prefix = ""] = found.output.split("\n");
  const commit = await git(folder, "rev-parse", "--verify", "--end-of-options", `${base}^{commit}`);
  if (!commit.ok) throw refuse.WORKTREE_FAILED({ problem: `"${base}" is not a commit in ${folder}.` });

  const worktree: Worktree = { path, branch, base: commit.output, repository };
  const added = await git(folder, "worktree", "add", "--quiet", "-b", branch, path, worktree.base);
  if (!added.ok) {
    await git(repository, "worktree", "remove", "--force", path);
    await git(repository, "branch", "-D", branch);
    throw refuse.WORKTREE_FAILED({ problem: added.output });
  }
  const cwd = join(path, prefix, ".").replace(/[\\/]$/, "");
  mkdirSync(cwd, { recursive: true });
  return { worktree, cwd };
}

/** Why the folder holds work that is nowhere else, if it does. Ignored files count: git would delete them. */
async function unsaved(path: string): Promise<string | undefined> {
  const status = await git(path, "status", "--porcelain", "--ignored", "--untracked-files=normal");
  if (!status.ok) return status.output;
  if (/^[^!]/m.test(status.output)) return "It has uncommitted changes.";
  if (status.output) return "It has files that git ignores.";
  const branches = await git(path, "for-each-ref", "--count=1", "--contains=HEAD", "refs/heads");
  return branches.ok && branches.output ? undefined : "It has commits that are on no branch.";
}

/** Removes what holds no work, and says what is left. */
export async function removeWorktree({ path, branch, base, repository }: Worktree): Promise<Kept> {
  const there = existsSync(path);
  const reason = there ? await unsaved(path) : undefined;
  if (reason) return { worktree: path, branch, reason };
  const removed = await git(repository, "worktree", "remove", path);
  if (there && !removed.ok) return { worktree: path, branch, reason: removed.output };

  const tip = await git(repository, "rev-parse", "--verify", `refs/heads/${branch}`);
  if (!tip.ok) return {};
  if (tip.output !== base) return { branch, reason: "It has commits." };
  const deleted = await git(repository, "branch", "-D", branch);
  return deleted.ok ? {} : { branch, reason: deleted.output };
}
