import { expect, test } from "bun:test";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { put } from "../runners/seat.ts";
import { git, repository, table } from "./table.ts";

const commit = "echo two > a.txt; git -c user.name=T -c user.email=t@example.com commit -qam Second";

test.each([
  ["nothing", "true", []],
  ["an edit", "echo two > a.txt", ["worktree", "branch"]],
  ["a new file that the user's settings hide", "git config status.showUntrackedFiles no; touch b.txt", [
    "worktree",
    "branch",
  ]],
  ["an ignored file", "touch out", ["worktree", "branch"]],
  ["a commit", commit, ["branch"]],
  ["a commit on no branch", `git checkout -q --detach; ${commit}`, ["worktree", "branch"]],
  ["a commit, and no folder", `${commit}; rm -rf "$(git rev-parse --show-toplevel)"`, ["branch"]],
])("del --force after a child left %s", async (_, task, expected) => {
  await using t = table();
  repository(t.cwd);
  const { ref, worktree } = await t.deck("create", "--worktree", "shell", "--cwd", "src", "--", task);
  expect((await t.deck("wait", ref)).item).toMatchObject({
    status: "completed",
    cwd: join(worktree.path, "src"),
  });

  const { kept } = await t.deck("del", ref, "--force");
  const [folder, branch] = [expected.includes("worktree"), expected.includes("branch")];
  expect([kept.worktree, kept.branch]).toEqual([
    folder ? worktree.path : undefined,
    branch ? worktree.branch : undefined,
  ]);
  expect([existsSync(worktree.path), git(t.cwd, "branch", "--list", worktree.branch) !== ""]).toEqual([
    folder,
    branch,
  ]);
  expect(git(t.cwd, "status", "--porcelain")).toBe("");
});

test("a worktree starts at its base, and one that fails leaves no trace", async () => {
  await using t = table();
  repository(t.cwd);
  put(join(t.cwd, "src/a.txt"), "two\n");
  git(t.cwd, "commit", "-qam", "Second");
  const { ref } = await t.deck("create", "shell", "--worktree=HEAD~1", "--", "cat src/a.txt");
  expect((await t.mail())[0].text).toBe("one");
  await t.deck("del", ref);

  for (const base of ["nowhere", "--orphan"]) {
    expect((await t.deck("create", "shell", `--worktree=${base}`, "--", "x")).code).toBe("WORKTREE_FAILED");
  }
  put(join(t.cwd, ".git/hooks/post-checkout"), "#!/bin/sh\necho no >&2; exit 1", 0o755);
  expect((await t.deck("create", "shell", "--worktree", "--", "x")).code).toBe("WORKTREE_FAILED");
  expect(git(t.cwd, "branch")).toBe("* main");
  expect(readdirSync(join(t.home, ".agentparty/deck/worktrees"))).toEqual([]);
});
