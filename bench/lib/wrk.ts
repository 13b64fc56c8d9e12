import { join } from "node:path";
import { folder } from "../../tests/support/executable.ts";

/** POSTs `{ path, token?, body }` in turn for some seconds, and returns how many a second were answered. */
export async function wrk(url, posts, { seconds = 10, connections = 64 } = {}) {
  const script = join(folder("wrk"), "posts.lua");
  const rows = posts.map(({ path, token, body }) =>
    `{[[${path}]], {${token ? `Authorization = "Bearer ${token}"` : ""}}, [==[${body}]==]}`
  );
  await Bun.write(
    script,
    `local posts, turn = {${rows.join(",\n")}}, 0
function init()
  for i, post in ipairs(posts) do posts[i] = wrk.format("POST", post[1], post[2], post[3]) end
end
function request()
  turn = turn % #posts + 1
  return posts[turn]
end`,
  );
  const output = await Bun.$`wrk -t1 -c${connections} -d${seconds}s --timeout 20s -s ${script} ${url}`.text();
  if (/Non-2xx|Socket errors/.test(output)) throw new Error(`Not every post was accepted:\n${output}`);
  return Number(output.match(/Requests\/sec:\s+([\d.]+)/)[1]);
}
